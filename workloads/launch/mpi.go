// Package launch knows the MPI installations that gomon is tested and measured
// on, and runs jobs on them: on this machine only, and under a time limit.
package launch

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Family is a line of MPI libraries that share their source.
type Family string

// The families.
const (
	OpenMPIFamily Family = "Open MPI"
	MPICHFamily   Family = "MPICH"
)

// MPI is one installation.
type MPI struct {
	Name        string // fit for a file or test name
	Family      Family
	CC, CXX, FC string   // compiler wrappers
	LinkFlags   []string // what programs need beyond the wrappers' own flags
	Launcher    string
	Env         []string // for compilers and jobs alike
	MaxRanks    int      // the most that run well on two cores
}

// Debian's installations.
var (
	OpenMPI = &MPI{
		Name: "openmpi", Family: OpenMPIFamily,
		CC: "mpicc.openmpi", CXX: "mpicxx.openmpi", FC: "mpifort.openmpi",
		Launcher: "mpirun.openmpi", Env: openMPIEnv(), MaxRanks: 16,
	}
	MPICH = &MPI{
		Name: "mpich", Family: MPICHFamily,
		CC: "mpicc.mpich", CXX: "mpicxx.mpich", FC: "mpifort.mpich",
		Launcher: "mpirun.mpich", Env: []string{"UCX_TLS=self,sm"},
		MaxRanks: 4, // its idle ranks spin
	}
)

// All lists the installations that every end-to-end test runs on.
var All = []*MPI{OpenMPI, MPICH}

// openMPIEnv keeps jobs on shared memory and lets them outnumber the cores.
func openMPIEnv() []string {
	env := []string{
		"OMPI_MCA_pml=ob1,monitoring", "OMPI_MCA_btl=self,vader", "OMPI_MCA_osc=^ucx", "UCX_TLS=self,sm",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
		"OMPI_MCA_mpi_yield_when_idle=1",
	}
	if os.Geteuid() == 0 {
		env = append(env, "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	}
	return env
}

// OpenMPIMonitor returns the environment that turns on Open MPI's own monitor,
// with internal traffic kept apart, and has it write files under prefix.
func OpenMPIMonitor(prefix string) []string {
	return []string{
		"OMPI_MCA_pml_monitoring_enable=2",
		"OMPI_MCA_pml_monitoring_enable_output=3",
		"OMPI_MCA_pml_monitoring_filename=" + prefix,
	}
}

// Check reports whether the installation can build and run C programs.
func (m *MPI) Check() error {
	for _, tool := range []string{m.CC, m.Launcher} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is not installed (make deps installs it): %w", m.Name, err)
		}
	}
	return nil
}

// MakeVariables returns the arguments that have make build against m.
func (m *MPI) MakeVariables() []string {
	return []string{"MPICC=" + m.CC, "CGO_LDFLAGS=" + strings.Join(m.LinkFlags, " ")}
}

// Command returns the command that runs args on the given number of ranks.
func (m *MPI) Command(ranks int, args ...string) Command {
	return Command{
		Args: slices.Concat([]string{m.Launcher, "-n", strconv.Itoa(ranks)}, args),
		Env:  slices.Clone(m.Env),
	}
}
