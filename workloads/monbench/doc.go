//go:build mpi

// Package monbench is the command line of monbench: a table of workloads, with
// the parsing, help and error handling that they share.
//
// [Run] is the whole program. Every rank calls it with the same arguments, which
// name a workload and its options, and exits with the status that it returns.
// The workloads themselves are packages of their own, such as
// [gomon/workloads/tokenring] and [gomon/workloads/netpipe]. The subcommand
// "check" runs them as phases, and compares each profile with the traffic that
// the workload planned.
//
// The package needs the build tag "mpi". docs/monbench.md describes the
// workloads, and how to add one.
package monbench
