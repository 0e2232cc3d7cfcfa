package process

import (
	"strings"
	"testing"
	"time"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// sharedObject builds a source in testdata as a module, with tail calls and lazy binding.
func sharedObject(t *testing.T, mpi *mpitest.MPI, source string, flags ...string) string {
	t.Helper()
	return mpitest.Compile(t, mpi, "testdata/"+source, append([]string{"-shared", "-fPIC", "-O2", "-Wl,-z,lazy"}, flags...)...)
}

func serialSolver(t *testing.T) string {
	t.Helper()
	return sharedObject(t, nil, "solver.c", "-DSERIAL", sharedObject(t, nil, "stub.c"))
}

// driven returns the command that has driver.c take the steps.
func driven(t *testing.T, steps string, flags ...string) []string {
	t.Helper()
	return append([]string{mpitest.Compile(t, nil, "testdata/driver.c", append(flags, "-ldl")...)}, strings.Fields(steps)...)
}

func expectQuiet(t *testing.T, result *mpitest.Result) {
	t.Helper()
	if got := result.Warnings(); len(got) > 0 {
		t.Errorf("warnings %q", got)
	}
}

// expectSums runs a driver on 2 ranks. Each must print want, and have just its real sums counted.
func expectSums(t *testing.T, mpi *mpitest.MPI, command []string, want string, realSums uint64) {
	t.Helper()
	result := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 2, Args: command, Limit: time.Minute})
	if result.Stdout != strings.Repeat(want+" done\n", 2) {
		t.Errorf("the ranks printed %q, want %q from each", result.Stdout, want)
	}
	counts := mpitest.Counts{}
	counts.Add('C', 0, 1, 4*realSums, realSums)
	counts.Add('C', 1, 0, 4*realSums, realSums)
	result.Phase(t, "prof/output").Expect(t, counts)
	expectQuiet(t, result)
}

// The serial calls repeat the real ones to the bit, and some are tail calls.
func TestEachSumReachesItsOwnLibrary(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		serial, parallel := serialSolver(t), sharedObject(t, mpi, "solver.c")
		const ( // each binds the serial module before MPI starts
			realFirst = " 2:add 1:start 1:add 1:add 2:add 2:add_last 1:add_last 1:stop 2:add"
			stubFirst = " 1:add 2:start 1:add_last 2:add_last 2:add 1:add 2:add_last 2:stop 1:add_last"
		)
		for _, mode := range []string{"now:", "lazy:", "deep:"} {
			t.Run(strings.TrimSuffix(mode, ":"), func(t *testing.T) {
				expectSums(t, mpi, driven(t, mode+parallel+" "+mode+serial+realFirst), "1 2 2 1 1 2 1", 3)
				expectSums(t, mpi, driven(t, mode+serial+" "+mode+parallel+stubFirst), "1 1 2 2 1 2 1", 3)
			})
		}
	})
}

// Open MPI makes itself global as it starts, and so takes the calls that are bound after that.
func TestLateBindingIsLeftToTheLoader(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		command := driven(t, "lazy:"+sharedObject(t, mpi, "solver.c")+" lazy:"+serialSolver(t)+" 1:start 1:add 2:add_last 2:add 1:stop")
		if bare := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 2, Args: command, Bare: true}); strings.HasPrefix(bare.Stdout, "2 2 2") {
			expectSums(t, mpi, command, "2 2 2", 3)
		} else {
			expectSums(t, mpi, command, "2 1 1", 1)
		}
	})
}

func TestCallsFromConstructors(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		starts := sharedObject(t, mpi, "solver.c", "-DEARLY=start")
		threadStarts := sharedObject(t, mpi, "solver.c", "-DEARLY=start", "-DTHREADED")
		threadAdds := sharedObject(t, mpi, "solver.c", "-DEARLY=add", "-DTHREADED")
		for name, command := range map[string][]string{
			"start in a loaded module":    driven(t, "now:"+starts+" 1:add 1:add 1:stop"),
			"start in a linked library":   driven(t, "now:"+starts+" 1:add 1:add 1:stop", "-Wl,--no-as-needed", starts),
			"start in a library's thread": driven(t, "now:"+threadStarts+" 1:add 1:add 1:stop", "-Wl,--no-as-needed", threadStarts),
		} {
			t.Run(name, func(t *testing.T) { expectSums(t, mpi, command, "2 2", 2) })
		}
		t.Run("first call in a thread that dlopen waits for", func(t *testing.T) {
			expectSums(t, mpi, driven(t, "now:"+sharedObject(t, mpi, "solver.c")+" 1:start now:"+threadAdds+" 2:add 1:stop"), "2", 2)
		})
	})
}

func TestStartedLibraryIsTheMonitoredOne(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		idle := map[*mpitest.MPI]*mpitest.MPI{launch.OpenMPI: launch.MPICH, launch.MPICH: launch.OpenMPI}[mpi]
		loads := "now:" + sharedObject(t, idle, "solver.c") + " now:" + sharedObject(t, mpi, "solver.c")
		expectSums(t, mpi, driven(t, loads+" 2:start 2:add 2:add_last 2:stop"), "2 2", 2)
	})
}

func TestFirstCallsLeaveALoaderErrorPending(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		loads := "lazy:" + sharedObject(t, mpi, "solver.c") + " lazy:" + serialSolver(t)
		expectSums(t, mpi, driven(t, loads+" fail 2:add error 1:start fail 1:add error 1:stop"), "1 pending 2 pending", 1)
	})
}

func TestProbesFindOnlyWhatTheLibraryHas(t *testing.T) {
	expect := func(t *testing.T, mpi *mpitest.MPI, want string) {
		t.Helper()
		for _, command := range [][]string{
			{mpitest.Compile(t, mpi, "testdata/optional.c", "-Wl,--no-as-needed", "-ldl")},
			driven(t, "global:"+sharedObject(t, mpi, "optional.c", "-Wl,--no-as-needed")+" 1:main"),
		} {
			result := mpitest.Run(t, mpitest.Job{Args: command})
			if got := strings.TrimSuffix(result.Stdout, "done\n"); got != want {
				t.Errorf("%q found %q, want %q", command, got, want)
			}
			expectQuiet(t, result)
		}
	}
	t.Run("no MPI", func(t *testing.T) {
		expect(t, nil, "MPI_Init; PMPI_Send; MPI_Isendrecv; MPI_Session_init; MPI_Psend_init_c; MPI_Send_c; MPI_Comm_detach_buffer_c; MPIX_Comm_agree; ")
	})
	t.Run("MPI-3", func(t *testing.T) {
		expect(t, launch.OpenMPI, "MPI_Init weak dlsym; PMPI_Send weak dlsym; MPI_Isendrecv; MPI_Session_init; MPI_Psend_init_c; MPI_Send_c; "+
			"MPI_Comm_detach_buffer_c; MPIX_Comm_agree; ")
	})
}

func TestUnseenStartIsAnnounced(t *testing.T) {
	expect := func(t *testing.T, job mpitest.Job) {
		t.Helper()
		result := mpitest.Run(t, job)
		result.ExpectWarning(t, "out of gomon's sight", "nothing was counted", "call MPI by name")
		result.ExpectFiles(t, "")
	}
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		expect(t, mpitest.Job{MPI: mpi, Args: []string{mpitest.Compile(t, nil, "testdata/by_handle.c", "-ldl"), sharedObject(t, mpi, "solver.c")}})
	})
	t.Run("OpenSHMEM", func(t *testing.T) {
		shmem := *launch.OpenMPI
		shmem.CC = "oshcc"
		// With its memory hooks, Open MPI 4.1's OpenSHMEM crashes as it ends, with or without gomon.
		expect(t, mpitest.Job{MPI: &shmem, Env: []string{"OMPI_MCA_memory=^patcher"}, Args: []string{mpitest.Compile(t, &shmem, "testdata/shmem.c")}})
	})
}

func TestQuietIfMPINeverStarts(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := mpitest.Run(t, mpitest.Job{Env: mpi.Env, Args: driven(t, "now:"+sharedObject(t, mpi, "solver.c")+" now:"+serialSolver(t)+" 2:add")})
		if result.Stdout != "1 done\n" || result.Stderr != "" {
			t.Errorf("the program printed %q and %q", result.Stdout, result.Stderr)
		}
		result.ExpectFiles(t, "")
	})
}
