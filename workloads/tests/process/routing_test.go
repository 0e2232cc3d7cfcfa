package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// routingParts builds what testdata/routing/host.c loads, and returns what puts their paths into its script.
func routingParts(t *testing.T, mpi, other *mpitest.MPI) *strings.Replacer {
	t.Helper()
	build := func(mpi *mpitest.MPI, source string, flags ...string) string {
		return mpitest.Compile(t, mpi, "testdata/routing/"+source, append(flags, "-O2", "-shared", "-fPIC")...)
	}
	stub := build(nil, "stub.c")
	return strings.NewReplacer(
		"HOST", mpitest.Compile(t, nil, "testdata/routing/host.c", "-ldl"),
		"GPROF", mpitest.Compile(t, nil, "testdata/routing/host.c", "-ldl", "-pg", "-rdynamic"),
		"STUB", stub,
		"SERIAL", build(nil, "module.c", "-DSERIAL", stub),
		"HUSHED", build(nil, "module.c", "-DSERIAL", "-nostartfiles", stub),
		"UNLINKED", build(nil, "module.c", "-DSERIAL"),
		"REAL", build(mpi, "module.c"),
		"UNHEARD", build(mpi, "module.c", "-nostartfiles"),
		"KEEPER", build(mpi, "module.c", "-DKEEPS_ADDRESS"),
		"OTHER", build(other, "module.c"),
		"TOOL", build(mpi, "tool.c"),
	)
}

// A sum is 2 from the real library, on two ranks, and 42 from the stub.
func TestRoutingKeepsResults(t *testing.T) {
	const oneSum, twoSums = "C 0 1 4 1; C 1 0 4 1", "C 0 1 8 2; C 1 0 8 2"
	cases := []struct {
		name, script, prints string
		rows, warning        string
		alone                bool // one process, with no launcher
	}{
		{name: "gprof and a tail call", script: "GPROF probe:MPI_Init now:REAL 0:start now:SERIAL 1:last_act 1:result 0:sum 0:end",
			prints: "result 42", rows: oneSum},
		{name: "stub's module without start files", script: "HOST now:REAL 0:start now:HUSHED 1:last_act 1:result 0:sum 0:end",
			prints: "result 42", rows: oneSum},
		{name: "real module without start files", script: "HOST now:REAL 0:start now:UNHEARD 1:sum 0:sum 0:end",
			prints: "sum 2", rows: twoSums},
		{name: "lookups find each module's own", script: "HOST now:REAL now:SERIAL 1:sum_by_lookup 0:start 0:sum_by_lookup 1:sum_by_lookup 0:end",
			prints: "sum_by_lookup 42", rows: oneSum},
		{name: "lookup through a handle", script: "HOST now:REAL 0:start 0:sum 0:sum_by_handle 0:end",
			prints: "sum_by_handle 2", rows: twoSums},
		{name: "local library stays local", script: "HOST now:REAL 0:start probe:MPI_Init now:UNLINKED 0:sum 0:end",
			prints: "MPI_Init 0\nnot loaded", rows: oneSum},
		{name: "local library is local before its start", script: "HOST now:REAL probe:MPI_Init now:UNLINKED 0:start 0:sum 0:end",
			prints: "MPI_Init 0\nnot loaded", rows: oneSum},
		{name: "library becomes global, and is closed while in use", script: "HOST lazy:UNLINKED global:REAL 0:start close:1 0:end",
			prints: "start 0\nend 0", alone: true},
		{name: "promoted library", script: "HOST lazy:REAL promote:REAL 0:start probe:MPI_Init 0:sum_by_lookup 0:sum 0:end",
			prints: "MPI_Init 1", rows: twoSums},
		{name: "stub becomes global before the first call", script: "HOST lazy:REAL global:STUB 0:sum", prints: "sum 42", alone: true},
		{name: "global stub is closed while in use", script: "HOST global:STUB lazy:UNLINKED 1:sum close:0 1:sum", prints: "sum 42\nsum 42", alone: true},
		{name: "floating-point arguments", script: "HOST now:REAL lazy:SERIAL 1:control", prints: "control 42", alone: true},
		{name: "second library after many loads", script: "HOST churn:SERIAL now:OTHER now:REAL 1:start 1:sum 1:end",
			prints: "sum 2", rows: oneSum},
		{name: "address kept from before a second library", script: "HOST now:KEEPER 0:keep now:OTHER 1:start 0:start 0:sum_by_address 0:end 1:end",
			prints: "sum_by_address 1", warning: "a second MPI library", alone: true},
	}
	// Two libraries can be started in one process only without a launcher, which Debian's allow.
	mpi, parts := launch.MPICH, routingParts(t, launch.MPICH, launch.OpenMPI)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			job := mpitest.Job{MPI: mpi, Ranks: 2, Args: routingArgs(parts, c.script)}
			if c.alone {
				job = mpitest.Job{Env: launch.OpenMPI.Env, Args: job.Args}
			}
			monitored := mpitest.Run(t, job)
			job.Bare = true
			if bare := mpitest.Run(t, job); monitored.Stdout != bare.Stdout || !strings.Contains(bare.Stdout, c.prints) {
				t.Errorf("the program printed\n%swithout gomon:\n%swant %q in both", monitored.Stdout, bare.Stdout, c.prints)
			}
			if c.rows != "" {
				monitored.Phase(t, "prof/output").ExpectRows(t, c.rows)
			}
			if c.warning != "" {
				monitored.ExpectWarning(t, c.warning)
			} else if got := monitored.Warnings(); len(got) > 0 {
				t.Errorf("warnings %q", got)
			}
		})
	}
}

func routingArgs(parts *strings.Replacer, script string) []string {
	args := strings.Fields(script)
	for i := range args {
		args[i] = parts.Replace(args[i])
	}
	return args
}

func TestRoutingWithTwoCopiesOfGomon(t *testing.T) {
	image, err := os.ReadFile(mpitest.Shim(t))
	if err != nil {
		t.Fatal(err)
	}
	second := filepath.Join(t.TempDir(), "libgomon.so")
	if err := os.WriteFile(second, image, 0o600); err != nil {
		t.Fatal(err)
	}
	script := "env LD_PRELOAD=" + mpitest.Shim(t) + ":" + second + " "
	args := routingArgs(routingParts(t, launch.MPICH, launch.OpenMPI), "HOST probe:MPI_Init now:REAL 0:start 0:sum 0:end")
	result := mpitest.Run(t, mpitest.Job{MPI: launch.MPICH, Ranks: 2, Args: append(strings.Fields(script), args...)})
	if want := "MPI_Init 0\nstart 0\nsum 2\nend 0\n"; result.Stdout != want || len(result.Warnings()) > 0 {
		t.Errorf("the program printed %q, want %q; warnings %q", result.Stdout, want, result.Warnings())
	}
	result.ExpectFiles(t, "prof/output.0.prof prof/output.1.prof")
}

func TestRoutingAroundAToolIsTold(t *testing.T) {
	parts := routingParts(t, launch.MPICH, launch.OpenMPI)
	preload := []string{"env", "LD_PRELOAD=" + mpitest.Shim(t) + ":" + parts.Replace("TOOL")}
	result := mpitest.Run(t, mpitest.Job{MPI: launch.MPICH, Args: append(preload, routingArgs(parts, "HOST deep:REAL 0:start 0:sum 0:end")...)})
	result.ExpectWarning(t, "goes around a tool")
}
