// Package launch knows the MPI installations that gomon is tested and measured
// on, and runs jobs on them: on this machine only, and under a time limit.
//
// An [MPI] describes one installation: its compiler wrappers, its launcher and
// the environment that keeps its jobs on shared memory. [All] lists them, and
// [Selected] gives those that GOMON_TEST_MPI names. [MPI.Check] tells whether
// one is installed.
//
// [MPI.Command] makes the [Command] for a job. Add to its environment, and run it:
//
//	job := launch.OpenMPI.Command(4, "./app")
//	job.Env = append(job.Env, "LD_PRELOAD="+shim)
//	output, err := job.Succeed(ctx)
//
// [Command.Succeed] takes any exit status but 0 for an error, and [Command.Run]
// leaves the status to the caller. Tests use this package through
// [gomon/workloads/mpitest].
package launch
