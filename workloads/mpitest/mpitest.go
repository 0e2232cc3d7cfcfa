// Package mpitest is the harness of the end-to-end tests. It builds gomon and
// test programs, runs them on real MPI libraries and checks the profiles.
//
//	func TestMain(m *testing.M) { mpitest.Main(m) }
//
//	func TestSend(t *testing.T) {
//		mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
//			program := mpitest.Compile(t, mpi, "testdata/send.c")
//			result := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 2, Args: []string{program}})
//			result.Phase(t, "prof/output").ExpectRows(t, "E 0 1 40 10; C 0 1 0 1; C 1 0 0 1")
//		})
//	}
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

// ForEach runs test once on each MPI that launch.Selected gives, as a subtest.
// One that is not installed fails.
func ForEach(t *testing.T, test func(t *testing.T, mpi *MPI)) {
	t.Helper()
	selected, err := launch.Selected()
	must(t, err)
	for _, mpi := range selected {
		t.Run(mpi.Name, func(t *testing.T) {
			must(t, mpi.Check())
			test(t, mpi)
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
