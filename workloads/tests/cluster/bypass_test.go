package cluster

import (
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// Between hosts han sends through the PML, so only a part of each broadcast is lost.
func TestHanIsBypassedOnlyOverSM(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Family(launch.OpenMPIFamily), func(t *testing.T, mpi *mpitest.MPI) {
		program := mpitest.Compile(t, mpi, "../exact/testdata/one_collective.c")
		for module, want := range map[string]bool{"0": false, "1": true} {
			result := mpitest.Run(t, onCluster(t, mpi, `$MONAGG run $MPIRUN $HOSTS -n 4 $APP Bcast`, "APP="+program,
				"OMPI_MCA_coll_han_priority=100", "OMPI_MCA_coll_sm_priority=1", "OMPI_MCA_coll_han_bcast_low_module="+module))
			if strings.Contains(result.Stdout, "[wire-incomplete]") != want {
				t.Errorf("low module %s: want bypassed %v:\n%s%s", module, want, result.Stdout, result.Stderr)
			}
		}
	})
}
