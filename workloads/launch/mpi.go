// Package launch knows the MPI installations that gomon is tested and measured
// on, and runs jobs on them: on this machine only, and under a time limit.
package launch

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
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
	CC, CXX, FC string   // compiler wrappers; FC is empty if there are no Fortran bindings
	LinkFlags   []string // what programs need beyond the wrappers' own flags
	Launcher    string
	Env         []string // for compilers and jobs alike
	MaxRanks    int      // the most that run well on two cores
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
			return fmt.Errorf("%s is not installed (make deps-matrix installs every MPI): %w", m.Name, err)
		}
	}
	return nil
}

// Aborted reports whether the launcher's exit status is one that MPI_Abort with
// this code leads to. Intel's launcher then orders its proxy to end the ranks,
// and dies of SIGPIPE if the proxy was quicker.
func (m *MPI) Aborted(status, code int) bool {
	return status == code || (m == IntelMPI && status == 128+int(syscall.SIGPIPE))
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
