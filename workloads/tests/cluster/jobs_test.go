package cluster

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// What testdata/ring.c sends on 2 and on 4 ranks.
const (
	ringOfTwo  = "E 0 1 1000 10; E 1 0 2000 10; C 0 1 8 1; C 1 0 8 1"
	ringOfFour = `E 0 1 1000 10; E 1 2 2000 10; E 2 3 3000 10; E 3 0 4000 10
		C 0 1 8 1; C 0 2 8 1; C 0 3 8 1; C 1 0 8 1; C 1 2 8 1; C 1 3 8 1
		C 2 0 8 1; C 2 1 8 1; C 2 3 8 1; C 3 0 8 1; C 3 1 8 1; C 3 2 8 1`
)

// shell returns a job that runs a script, which finds its tools in variables.
func shell(t *testing.T, mpi *mpitest.MPI, script string, env ...string) mpitest.Job {
	t.Helper()
	return mpitest.Job{Args: []string{"sh", "-ec", script}, Bare: true, Limit: 40 * time.Second, Env: slices.Concat(mpi.Env, []string{
		"MONAGG=" + mpitest.Monagg(t), "GOMON_LIBRARY=" + mpitest.Shim(t), "MPIRUN=" + mpi.Launcher,
		"RING=" + mpitest.Compile(t, mpi, "testdata/ring.c"),
	}, env)}
}

// onCluster is shell, on the head of two nodes. MPICH 4 stays on shared
// memory: over UCX's TCP it hangs in MPI_Finalize, with or without the shim.
func onCluster(t *testing.T, mpi *mpitest.MPI, script string, env ...string) mpitest.Job {
	t.Helper()
	tools := filepath.Join(mpitest.Root(t), "workloads/tests/cluster/testdata")
	ssh, hosts := filepath.Join(tools, "ssh"), "-hosts node1:2,node2:2"
	if mpi.Family == launch.OpenMPIFamily {
		hosts = "-H node1:2,node2:2"
	}
	job := shell(t, mpi, script, append(env, "HOSTS="+hosts,
		"OMPI_MCA_plm_rsh_agent="+ssh, "PRTE_MCA_plm_ssh_agent="+ssh, "OMPI_MCA_btl=self,tcp",
		"OMPI_MCA_rtc=^hwloc", // its daemons would share one machine's topology at one address
		"PRTE_MCA_rmaps_default_mapping_policy=slot", "PRTE_MCA_hwloc_default_binding_policy=none",
		"HYDRA_LAUNCHER=ssh", "HYDRA_LAUNCHER_EXEC="+ssh,
		"I_MPI_HYDRA_BOOTSTRAP=ssh", "I_MPI_HYDRA_BOOTSTRAP_EXEC="+ssh, "I_MPI_FABRICS=ofi", "FI_PROVIDER=tcp")...)
	if mpi == launch.MPICH5 || mpi == launch.StandardABI {
		job.Env = append(job.Env, "MPIR_CVAR_CH4_NETMOD=ofi")
	}
	job.Args = append([]string{filepath.Join(tools, "cluster")}, job.Args...)
	return job
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
