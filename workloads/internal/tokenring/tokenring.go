// Package tokenring is gomon's regression workload: three phases of
// point-to-point, collective and one-sided traffic whose counts are known for any
// number of ranks. Only Run needs the build tag "mpi".
package tokenring

import "strconv"

// These give the counts of Open MPI's own monitoring test.
const (
	worldLaps = 26
	oddLaps   = 51
	blockInts = 10240 // in an all-to-all's buffer, and in each put or get
)

// Options select the parts of the workload.
type Options struct {
	Phases  bool // write each phase under its PhasePrefix
	SkipRMA bool // leave the third phase empty
}

// PhasePrefix returns the file prefix of a phase, numbered from 1.
func PhasePrefix(phase int) string { return "prof/phase_" + strconv.Itoa(phase) }
