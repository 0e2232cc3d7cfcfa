// Package microbench holds the classic MPI microbenchmarks: Pingpong, Barrier,
// Flood, Queue, Exchange (all-to-all), Acknowledged and Requests.
//
// Each is a type whose fields size it. Its Run, which every rank calls, times it,
// and its Plan adds the traffic of that run to a [gomon/workloads/internal/traffic.Plan],
// against which a monitor's profiles can be checked:
//
//	barrier := microbench.Barrier{Iterations: 1000}
//	timing := barrier.Run(world)
//	barrier.Plan(plan, plan.World())
//
// Those that vary the message size embed a [Sweep], and time one [Step] for each
// size. Those between two ranks run in all the [Pairs] of the job at once.
//
// The timed loops are in C, and the benchmarks need the build tag "mpi".
package microbench
