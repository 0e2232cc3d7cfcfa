// Package tokenring is gomon's regression workload: three phases of
// point-to-point, collective and one-sided traffic whose counts are known for any
// number of ranks.
//
// Every rank calls Run with the same [Options]. [Traffic] returns what each phase
// must send, to compare with the profiles under its [PhasePrefix]; [Plan] gives
// the sum, for a run that is not cut into phases.
//
// Run needs the build tag "mpi"; the rest needs no MPI.
package tokenring
