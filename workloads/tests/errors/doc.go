// Package errors runs random programs with failing MPI calls, bare and monitored, and compares all that they can see.
//
// The programs are deterministic, so a difference is a fault. To search further, give other seeds:
//
//	GOMON_TEST_MPI=all go test ./workloads/tests/errors -seed 2
package errors
