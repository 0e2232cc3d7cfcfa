package mpitest

import (
	"fmt"
	"os"
	"testing"

	"gomon/workloads/launch"
)

// MPI is an installation from the table in package launch.
type MPI = launch.MPI

// buildDir holds all that this test binary builds.
var buildDir string

// Main runs the tests of a package, then removes what they built. Every package
// that uses the harness calls it from TestMain.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "gomon-test"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}
