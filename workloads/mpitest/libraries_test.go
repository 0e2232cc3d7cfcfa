package mpitest

import (
	"fmt"
	"testing"

	"gomon/workloads/launch"
)

func TestForEachOfRunsWhatAppliesAndIsSelected(t *testing.T) {
	for _, c := range []struct {
		selected  string
		libraries []*MPI
		want      string
	}{
		{"openmpi,mpich", launch.All, "ran [openmpi mpich], skipped false"},
		{"openmpi,mpich", Except(launch.OpenMPI), "ran [mpich], skipped false"},
		{"openmpi,mpich", Family(launch.OpenMPIFamily), "ran [openmpi], skipped false"},
		{"all", Only(launch.MPICH), "ran [mpich], skipped false"},
		{"openmpi", Family(launch.MPICHFamily), "ran [], skipped true"},
	} {
		t.Setenv("GOMON_TEST_MPI", c.selected)
		var ran []*MPI
		var skipped bool
		t.Run(c.selected, func(t *testing.T) {
			defer func() { skipped = t.Skipped() }()
			ForEachOf(t, c.libraries, func(_ *testing.T, mpi *MPI) { ran = append(ran, mpi) })
		})
		if got := fmt.Sprintf("ran %v, skipped %t", ran, skipped); got != c.want {
			t.Errorf("%v with %s selected: %s, want %s", c.libraries, c.selected, got, c.want)
		}
	}
}
