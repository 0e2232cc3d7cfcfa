//go:build mpi

// Monbench runs MPI workloads whose traffic is known, to check and to time a
// monitor. Build it with make, which sets the tag and the MPI compiler.
package main

import (
	"os"

	"gomon/workloads/monbench"
	"gomon/workloads/mpi"
)

var version = "unknown" // set by the linker

func main() { mpi.Exit(monbench.Run(version, os.Args[1:])) }
