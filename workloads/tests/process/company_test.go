package process

import (
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestSecondToolKeepsWorking(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		shim, tool := mpitest.Shim(t), mpitest.Compile(t, mpi, "testdata/tool.c", "-shared", "-fPIC", "-O2")
		ring := mpitest.Compile(t, mpi, "testdata/ring.c")
		for name, command := range map[string][]string{
			"after gomon":    {"env", "LD_PRELOAD=" + shim + ":" + tool, ring},
			"before gomon":   {"env", "LD_PRELOAD=" + tool + ":" + shim, ring},
			"in the program": {mpitest.Compile(t, mpi, "testdata/ring.c", mpitest.Root(t)+"/workloads/tests/process/testdata/tool.c")},
		} {
			t.Run(name, func(t *testing.T) {
				result := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 2, Args: command})
				result.Phase(t, "prof/output").ExpectRows(t, "E 0 1 4 1; E 1 0 4 1; C 0 1 0 1; C 1 0 0 1")
				if result.Stdout != "the tool saw 2 sends\n" {
					t.Errorf("the tool printed %q", result.Stdout)
				}
			})
		}
	})
}

func TestUnknownLibraryPassesThrough(t *testing.T) {
	unknown := mpitest.Compile(t, nil, "testdata/stub.c", "-shared", "-fPIC", "-DPROFILED")
	for warning, args := range map[string][]string{
		"not one that gomon knows": {mpitest.Compile(t, nil, "testdata/stub_user.c", "-DLINKED", unknown, "-ldl")},
		"out of gomon's sight":     {mpitest.Compile(t, nil, "testdata/stub_user.c", "-ldl"), unknown},
	} {
		result := mpitest.Run(t, mpitest.Job{Args: args})
		if want := "text 1 200000003 4 5 600000007\n0 42 0 clean\n"; result.Stdout != want {
			t.Errorf("%q printed %q, want %q", args, result.Stdout, want)
		}
		result.ExpectWarning(t, warning)
		result.ExpectFiles(t, "")
	}
}

// Each module has its own MPI, as under Python.
func TestSerialModuleBesideAParallelOne(t *testing.T) {
	host := mpitest.Compile(t, nil, "testdata/module_host.c", "-ldl")
	stub := mpitest.Compile(t, nil, "testdata/stub.c", "-shared", "-fPIC")
	serial := mpitest.Compile(t, nil, "testdata/serial_module.c", "-shared", "-fPIC", stub)
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		parallel := mpitest.Compile(t, mpi, "testdata/parallel_module.c", "-shared", "-fPIC")
		job := mpitest.Job{MPI: mpi, Args: []string{host, serial, parallel}}
		monitored := mpitest.Run(t, job)
		job.Bare = true
		if bare := mpitest.Run(t, job); monitored.Stdout != bare.Stdout || strings.Count(bare.Stdout, "serial 4") != 3 {
			t.Errorf("the modules printed\n%swithout gomon:\n%s", monitored.Stdout, bare.Stdout)
		}
		monitored.Phase(t, "prof/output").ExpectRows(t, "E 0 0 16 4")
		if got := monitored.Warnings(); len(got) > 0 {
			t.Errorf("warnings %q", got)
		}
	})
}

// The loader prefers the global scope to what a module was linked with, and so must gomon.
func TestGlobalLibraryTakesASerialModulesCalls(t *testing.T) {
	stub := mpitest.Compile(t, nil, "testdata/stub.c", "-shared", "-fPIC")
	result := mpitest.Run(t, mpitest.Job{MPI: launch.MPICH, Args: []string{
		mpitest.Compile(t, nil, "testdata/module_host.c", "-ldl"),
		mpitest.Compile(t, launch.MPICH, "testdata/parallel_module.c", "-shared", "-fPIC"),
		mpitest.Compile(t, nil, "testdata/late_module.c", "-shared", "-fPIC", stub), "global"}})
	if strings.Count(result.Stdout, "gave 0") != 6 || strings.Count(result.Stdout, "still there") != 2 {
		t.Errorf("the modules printed\n%s", result.Stdout)
	}
	result.Phase(t, "prof/output").ExpectRows(t, "E 0 0 16 4")
}

func TestStubLinkedAheadOfALibrary(t *testing.T) {
	stub := mpitest.Compile(t, nil, "testdata/stub.c", "-shared", "-fPIC")
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := mpitest.Run(t, mpitest.Job{Env: mpi.Env, Args: []string{
			mpitest.Compile(t, mpi, "testdata/serial_module.c", "-Dstep=main", "-Wl,--no-as-needed", stub)}})
		if !strings.HasPrefix(result.Stdout, "serial 4") {
			t.Errorf("the program printed %q", result.Stdout)
		}
		result.ExpectFiles(t, "")
	})
}

func TestAddressOfAFunctionIsNoTool(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		program := mpitest.Compile(t, mpi, "testdata/address.c", "-fno-pie", "-no-pie")
		mpitest.Run(t, mpitest.Job{MPI: mpi, Args: []string{program}}).Phase(t, "prof/output").ExpectRows(t, "E 0 0 1 1")

		// Behind a tool, a call by the PMPI_ name is all that gomon gets to see.
		preload := "LD_PRELOAD=" + mpitest.Compile(t, mpi, "testdata/tool.c", "-shared", "-fPIC") + ":" + mpitest.Shim(t)
		result := mpitest.Run(t, mpitest.Job{MPI: mpi, Args: []string{"env", preload, program, "only by address"}})
		result.Phase(t, "prof/output").ExpectRows(t, "E 0 0 1 1")
	})
}

func TestFunctionsFoundByProbingWork(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "probe.c")
		want := "absent"
		if mpi.Family != launch.OpenMPIFamily {
			want = "sent"
			// A broadcast of 3 and a gather of 2 at rank 0; three exchanges of 4; a barrier.
			result.Phase(t, "prof/output").ExpectRows(t, "C 0 1 17 6; C 1 0 12 4")
		}
		if strings.TrimSpace(result.Stdout) != want {
			t.Errorf("the program printed %q, want %q", result.Stdout, want)
		}
		expectQuiet(t, result)
	})
}

func TestCommunicatorsFromExtensions(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI5, launch.MPICH5), func(t *testing.T, mpi *mpitest.MPI) {
		run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "extensions.c").Phase(t, "prof/output").ExpectRows(t, "E 0 1 8 1; E 1 0 8 1")
	})
}

func TestThreadRanksAreNotWorldRanks(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Only(launch.MPICH5), func(t *testing.T, mpi *mpitest.MPI) {
		job := mpitest.Job{MPI: mpi, Ranks: 2, Args: []string{mpitest.Compile(t, mpi, "testdata/threadcomm.c", "-fopenmp")}}
		mpitest.Run(t, job).Phase(t, "prof/output").ExpectRows(t, "C 0 1 0 1; C 1 0 0 1")
	})
}
