// Package slurm tests gomon under a real Slurm of three nodes. Run it with "make test-slurm".
//
// The cluster is Debian's Slurm 22.05 with three nodes in namespaces, as ordinary users:
// Open MPI 4.1 with --mpi=pmix, and MPICH 4.0 with --mpi=pmi2. It tests exact counts, job
// arrays and steps, monagg run, and the srun commands of the docs. It runs monagg top and
// monagg hang on the login node, and checks what is left after scancel and the time limit
// when each keeper gets SIGKILL as its last rank goes.
//
// The shared folder is a ramfs, not NFS, and all nodes have one clock. Slurm tracks
// processes by group, not by cgroup as most sites do. MPICH reaches other nodes through
// shared memory, since over UCX's TCP it hangs in MPI_Finalize, with or without gomon.
package slurm
