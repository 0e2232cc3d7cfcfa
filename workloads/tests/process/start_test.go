package process

import (
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestStartsWithOldVDSO(t *testing.T) {
	relinker := mpitest.Compile(t, nil, "testdata/old_vdso.c")
	run := func(setting string, command ...string) *mpitest.Result {
		result := mpitest.Run(t, mpitest.Job{MPI: launch.MPICH, Bare: true, Env: []string{setting},
			Args: append([]string{relinker, mpitest.Shim(t)}, command...)})
		expectQuiet(t, result)
		return result
	}
	ring := mpitest.Compile(t, launch.MPICH, "testdata/ring.c")
	run("GOMON_DISABLE=0", "true").ExpectFiles(t, "")
	run("GOMON_DISABLE=1", ring).ExpectFiles(t, "")
	run("GOMON_DISABLE=0", ring).Phase(t, "prof/output").ExpectRows(t, "E 0 0 4 1")
}

// No address is that high, so the module lies below where it was linked, as a prelinked library may.
func TestStartsWithNegativeLoadBias(t *testing.T) {
	module := sharedObject(t, launch.MPICH, "solver.c", "-Wl,-Ttext-segment=0x100000000000000")
	expectSums(t, launch.MPICH, driven(t, "now:"+module+" 1:start 1:add 1:stop"), "2", 1)
}

func TestStartsWithMusl(t *testing.T) {
	build := func(source string, flags ...string) string {
		return mpitest.Compile(t, &mpitest.MPI{CC: "musl-gcc"}, "testdata/"+source, flags...)
	}
	stub := build("stub.c", "-shared", "-fPIC")
	library := build("stub.c", "-shared", "-fPIC", "-DPROFILED")
	for name, c := range map[string]struct {
		command []string
		warns   bool
	}{
		"probes":      {command: []string{build("optional.c")}},
		"linked stub": {command: []string{build("stub_user.c", "-DLINKED", stub)}},
		"loaded stub": {command: []string{build("stub_user.c"), stub}},
		"MPI":         {command: []string{build("stub_user.c", "-DLINKED", library)}, warns: true},
	} {
		t.Run(name, func(t *testing.T) {
			bare, result := mpitest.Run(t, mpitest.Job{Args: c.command, Bare: true}), mpitest.Run(t, mpitest.Job{Args: c.command})
			if result.Stdout != bare.Stdout || bare.Stdout == "" {
				t.Errorf("the program printed %q, and %q without gomon", result.Stdout, bare.Stdout)
			}
			if c.warns {
				result.ExpectWarning(t, "loader is not one that gomon knows")
			} else if result.Stderr != "" {
				t.Errorf("the program said %q", result.Stderr)
			}
			result.ExpectFiles(t, "")
		})
	}
}

// Even without gomon, Open MPI crashes there, and MPICH on UCX hangs in one run of a hundred.
func TestStartsWithMPIInAnotherNamespace(t *testing.T) {
	t.Run("mock", func(t *testing.T) {
		load := "apart:" + sharedObject(t, nil, "stub.c", "-DPROFILED")
		mpitest.Run(t, mpitest.Job{Args: driven(t, load+" 1:MPI_Finalize")}).ExpectWarning(t, "dlmopen", "nothing was counted")
	})
	mpitest.ForEachOf(t, mpitest.Only(launch.IntelMPI), func(t *testing.T, mpi *mpitest.MPI) {
		load := "apart:" + sharedObject(t, mpi, "solver.c")
		result := mpitest.Run(t, mpitest.Job{MPI: mpi, Args: driven(t, load+" 1:start 1:add 1:stop")})
		if !strings.HasSuffix(result.Stdout, "1 done\n") {
			t.Errorf("the program printed %q", result.Stdout)
		}
		result.ExpectWarning(t, "dlmopen", "nothing was counted")
		expectQuiet(t, mpitest.Run(t, mpitest.Job{Env: mpi.Env, Args: driven(t, load)}))
	})
}
