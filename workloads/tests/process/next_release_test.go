package process

import (
	"testing"

	"gomon/monitor/prof"
	"gomon/workloads/mpitest"
)

// openMPI6 returns the mock's libmpi and libopen_mpi.
func openMPI6(t *testing.T) []string {
	t.Helper()
	objects := sharedObject(t, nil, "ompi6_objects.c")
	return []string{sharedObject(t, nil, "ompi6.c", objects), objects}
}

// A program has its own copies of the predefined objects; a module uses the library's.
func TestPredefinedObjectsInAnotherLibrary(t *testing.T) {
	for name, command := range map[string][]string{
		"program": {mpitest.Compile(t, nil, "testdata/ompi6_user.c", openMPI6(t)...)},
		"module":  driven(t, "now:"+sharedObject(t, nil, "ompi6_user.c", openMPI6(t)...)+" 1:main"),
	} {
		t.Run(name, func(t *testing.T) {
			result := mpitest.Run(t, mpitest.Job{Args: command})
			phase := result.Phase(t, "prof/output")
			phase.ExpectRows(t, "E 0 0 24 1")
			if observed := phase[0].Observed; observed.Has(prof.Internal) {
				t.Errorf("the profile claims to know the internal messages: %v", observed)
			}
			expectQuiet(t, result)
		})
	}
}

func TestPartitionedCountIsAnIntBesideALargeForm(t *testing.T) {
	program := mpitest.Compile(t, nil, "testdata/ompi6_user.c", append(openMPI6(t), "-DPARTITIONED")...)
	result := mpitest.Run(t, mpitest.Job{Args: []string{program}})
	if want := "2 of 3\n4 of 4294967297\n"; result.Stdout != want {
		t.Errorf("the library got %q, want %q", result.Stdout, want)
	}
	result.Phase(t, "prof/output").ExpectRows(t, "E 0 0 6 1; E 0 0 17179869188 1")
}
