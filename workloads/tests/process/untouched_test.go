package process

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// expectUntouched compares the tables of a job's objects with those of a bare run, but for what differs matches.
// Under LD_BIND_NOT the loader writes no lazy slot, so one that changes was patched.
func expectUntouched(t *testing.T, mpi *mpitest.MPI, command []string, setting string, differs *regexp.Regexp) *mpitest.Result {
	t.Helper()
	run := func(preload string) (*mpitest.Result, []string) {
		preload = "LD_PRELOAD=" + preload + ":" + sharedObject(t, nil, "tables.c", "-ldl")
		result := mpitest.Run(t, mpitest.Job{MPI: mpi, Bare: true, Args: append([]string{"env", "LD_BIND_NOT=1", setting, preload}, command...)})
		text := result.Stdout
		if differs != nil {
			text = differs.ReplaceAllString(text, "")
		}
		return result, strings.Split(text, "\n")
	}
	bare, want := run("")
	if !strings.Contains(bare.Stdout, " MPI_Init") || !strings.Contains(bare.Stdout, " symbols ") {
		t.Fatalf("the tables were not described:\n%s", bare.Stdout)
	}
	result, got := run(mpitest.Shim(t))
	if lost := slices.DeleteFunc(want, func(line string) bool { return slices.Contains(got, line) }); len(lost) > 0 {
		t.Errorf("%d lines differ with gomon; the first was %q", len(lost), lost[0])
	}
	expectQuiet(t, result)
	return result
}

func TestUntouchedWithOneMPI(t *testing.T) {
	interposed := regexp.MustCompile(` by-name .*`) // the loader's own binding, to a wrapper or not
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		ring := []string{mpitest.Compile(t, mpi, "testdata/ring.c", "-Wl,-z,lazy")}
		for _, setting := range []string{"GOMON_TIME=1", "GOMON_TIME=0"} {
			expectUntouched(t, mpi, ring, setting, interposed).Phase(t, "prof/output").ExpectRows(t, "E 0 0 4 1")
		}
	})
}

func TestUntouchedWhenDisabled(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		for _, command := range [][]string{
			{mpitest.Compile(t, mpi, "testdata/ring.c", "-Wl,-z,now")},
			{mpitest.Compile(t, mpi, "testdata/optional.c", "-Wl,--no-as-needed", "-ldl")},
			driven(t, "lazy:"+sharedObject(t, mpi, "solver.c")+" lazy:"+serialSolver(t)+" 2:add 1:start 1:add 1:stop"),
		} {
			expectUntouched(t, mpi, command, "GOMON_DISABLE=1", nil).ExpectFiles(t, "")
		}
	})
}

func TestUntouchedWithoutMPI(t *testing.T) {
	stub := sharedObject(t, nil, "stub.c")
	for _, command := range [][]string{
		{mpitest.Compile(t, nil, "testdata/stub_user.c", "-DLINKED", stub, "-ldl", "-Wl,-z,lazy")},
		{mpitest.Compile(t, nil, "testdata/stub_user.c", "-DLINKED", stub, "-ldl", "-Wl,-z,now")},
		driven(t, "lazy:"+sharedObject(t, nil, "optional.c")+" lazy:"+serialSolver(t)+" 2:add 1:main"),
		{mpitest.Compile(t, nil, "testdata/optional.c", "-ldl")},
	} {
		for _, setting := range []string{"GOMON_DISABLE=0", "GOMON_DISABLE=1"} {
			expectUntouched(t, nil, command, setting, nil).ExpectFiles(t, "")
		}
	}
}

// Guessing that every object is global would give the serial module's sums to the real library.
func TestUnknownLoaderPassesThrough(t *testing.T) {
	odd := mpitest.Root(t) + "/workloads/tests/process/testdata/odd_loader.c"
	steps := "now:" + sharedObject(t, launch.MPICH, "solver.c") + " now:" + serialSolver(t)
	for _, c := range []struct {
		command []string
		prints  string
	}{
		{driven(t, steps+" 1:start 1:add 2:add 2:add_last 1:stop", odd), "2 1 1 done\n2 1 1 done\n"},
		{[]string{mpitest.Compile(t, launch.MPICH, "testdata/ring.c", odd, "-Wl,-z,now")}, ""},
	} {
		result := mpitest.Run(t, mpitest.Job{MPI: launch.MPICH, Ranks: 2, Args: c.command})
		if result.Stdout != c.prints || len(result.Warnings()) != 2 || strings.Count(result.Stderr, "loader is not one that gomon knows") != 2 {
			t.Errorf("the ranks printed %q and %q, want %q and a warning from each", result.Stdout, result.Stderr, c.prints)
		}
		result.ExpectFiles(t, "")
	}
	expectQuiet(t, mpitest.Run(t, mpitest.Job{Args: driven(t, steps+" 2:add", odd)}))
}
