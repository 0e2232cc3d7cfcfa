//go:build mpi

// Package monbench is the command line of monbench: a table of workloads, with
// the parsing, help and error handling that they share.
//
// Every rank runs it with the same arguments. The subcommand "check" runs the
// workloads as phases, and compares each profile with the traffic that the
// workload planned. cmd/pack/files/monbench.1 is the manual.
//
// # Adding a workload
//
// Put its MPI loops in C in a package under workloads/internal, and add a row to the table
// in table.go. The row gives its options, the numbers of ranks that it
// accepts and the runs that check makes. A loop must call let_go_settle before it starts a
// clock, or Go's runtime interrupts it. Files that need mpi.h have the build tag mpi, so
// that go build ./... works without one; check them with "CC=mpicc go vet -tags mpi ./...".
package monbench
