// Package slurmtest runs a package's tests on the head of a private Slurm cluster.
//
// The head and each of the [Nodes] have their own host name, network and /dev/shm. Each
// node has its own /tmp, and their process ids are not the head's.
// All see the folder [Shared], a ramfs, which gomon treats as it does NFS.
// The test binary is the first process of the cluster, so the
// kernel ends every daemon and job with it, however it ends.
//
// It takes real root, since Slurm changes users, and Debian's slurmctld, slurmd,
// slurm-client, munge and iproute2. Slurm tracks processes by group here, as cgroups
// would reach outside the cluster; [Session.KillKeepersWithRanks] does what they would.
package slurmtest
