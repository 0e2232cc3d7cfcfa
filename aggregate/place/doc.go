// Package place assigns ranks to nodes and sockets so that less traffic leaves
// them, and writes the result for launchers.
//
// A [Shape] is what the user knows of the machine, perhaps from [ReadHosts];
// [Shape.Machine] completes it from the job. [Place] then returns a [Plan]: a
// [Seat] for each rank, and a [Figure] for the traffic that leaves the nodes before
// and after. [Plan.Rankfile], [Plan.Slurm], [Plan.Hydra] and [Plan.Cray] write it
// for a launcher. [NewGraph] prepares the traffic for METIS or Scotch instead.
//
// The search works on a graph that may approximate large collectives. Every figure,
// and the choice among placements, comes from the exact matrix.
package place
