//go:build mpi

// Package mpi is the little of MPI that the Go side of a workload needs: start,
// end, and gomon's phases. Like all code that includes mpi.h it has the build
// tag "mpi", and is compiled with CC set to an MPI compiler wrapper.
//
// [Init] returns a [World]: this rank's place in a communicator, whose handle
// goes to the workload's loops in C. [Phases] has the monitor write the traffic
// of each piece of work to files of its own:
//
//	world := mpi.Init()
//	phases, err := mpi.BeginPhases()
//	...
//	err = phases.Record("prof/solve", func() error { return solve(world) })
//	...
//	err = phases.Close()
//	mpi.Finalize()
//	mpi.Exit(0)
//
// Only the main goroutine may call MPI. An MPI call that fails ends the job, as
// it does by default in C.
package mpi
