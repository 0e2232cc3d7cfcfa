package aggregate

import (
	"slices"
	"time"

	"gomon/aggregate/internal/units"
)

// Origin says what wrote a run's files, and so what their numbers mean.
type Origin uint8

// The origins.
const (
	Gomon   Origin = iota
	OpenMPI        // Open MPI's monitor, with internal traffic on I rows
	// OpenMPIMixed has no I rows. With pml_monitoring_enable 1 the internal
	// traffic is on the E rows, and the files do not tell the setting.
	OpenMPIMixed
)

func (r *Run) ompiNotes() []string {
	hasColl := slices.ContainsFunc(r.All(), (*Phase).HasCollectives)
	var notes []string
	if hasColl {
		notes = append(notes, "Open MPI's C rows do not tell direction, so a gather or reduce points away from its root; "+
			"they include the library's own collectives; those from a rank to itself are left out")
	}
	if r.Origin == OpenMPIMixed && hasColl {
		notes = append(notes, "without I rows, p2p may hold the pieces of collectives (pml_monitoring_enable 1); "+
			"the views leave coll out, so as not to count them twice")
	}
	if files := r.olderThanEarlierPhases(); files != nil {
		notes = append(notes, "these files are older than those of an earlier phase, and may be left from another run: "+units.Abridge(files))
	}
	return notes
}

// olderThanEarlierPhases returns the files that a rank cannot have written in turn.
// A run with fewer phases than the one before it leaves such files in place.
func (r *Run) olderThanEarlierPhases() (files []string) {
	const copying = time.Minute // a copy's times are in any order
	if len(r.Phases) < 2 {
		return nil
	}
	latest := map[int]time.Time{} // by rank
	for _, phase := range r.Phases {
		for _, p := range phase.Profiles {
			if written := p.Changed; written.After(latest[p.Rank]) {
				latest[p.Rank] = written
			} else if latest[p.Rank].Sub(written) > copying {
				files = append(files, p.File)
			}
		}
	}
	return slices.Compact(files)
}
