package aggregate

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"gomon/aggregate/internal/unpack"
	"gomon/monitor/prof"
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

// phasePrefix is the naming that Open MPI's own scripts expect of phases.
var phasePrefix = regexp.MustCompile(`^(.*)_(\d{1,9})$`)

// ompiName is what stands in for a header in Open MPI's files.
type ompiName struct {
	stem, prefix string // of the run, and of the phase
	phased       bool
	index        int
}

func ompiNameOf(p Profile, alone bool) ompiName {
	prefix := prefixOf(p.File)
	if p.Phase.Index > 0 { // a line in the file marked the phase
		return ompiName{prefix, prefix, true, p.Phase.Index}
	}
	if old, rank, ok := prof.SplitOldName(unpack.TrimCompression(p.File)); ok && rank == p.Rank && alone {
		prefix = old
	}
	n := ompiName{stem: prefix, prefix: prefix}
	if match := phasePrefix.FindStringSubmatch(prefix); match != nil {
		n.stem, n.phased = match[1], true
		n.index, _ = strconv.Atoi(match[2])
	}
	return n
}

// ompiNames names each profile. Only a file of one rank can have that rank in an old-style name.
func ompiNames(profiles []Profile) map[*prof.Profile]ompiName {
	ranksIn := map[string]int{}
	for _, p := range profiles {
		ranksIn[p.File]++
	}
	names := make(map[*prof.Profile]ompiName, len(profiles))
	for _, p := range profiles {
		names[p.Profile] = ompiNameOf(p, ranksIn[p.File] == 1)
	}
	return names
}

// ompiRuns sorts the profiles of Open MPI's monitor into runs and phases. They
// have no header, so file names and the size of the world must do.
func ompiRuns(profiles []Profile) []*Run {
	type runKey struct {
		stem   string
		phased bool
		size   int
	}
	names := ompiNames(profiles)
	sizes := map[string]int{} // for a file that does not list the world
	for _, p := range profiles {
		stem := names[p.Profile].stem
		sizes[stem] = max(sizes[stem], p.Run.Size)
	}
	var runs []*Run
	for _, same := range groupBy(profiles, func(p Profile) runKey {
		n := names[p.Profile]
		if p.Run.Size == 0 {
			return runKey{n.stem, n.phased, sizes[n.stem]}
		}
		return runKey{n.stem, n.phased, p.Run.Size}
	}) {
		run := &Run{Origin: OpenMPIMixed}
		for _, phase := range groupBy(same, func(p Profile) ompiName { return names[p.Profile] }) {
			n := names[phase[0].Profile]
			run.add(&Phase{Index: n.index, Whole: !n.phased, Prefix: n.prefix, Profiles: phase})
		}
		for _, p := range same {
			run.learnFrom(p)
		}
		runs = append(runs, run)
	}
	return runs
}

// Written returns when the profile's file last changed, or zero if that is unknown.
func (p Profile) Written() time.Time {
	if p.Changed.IsZero() {
		if info, err := os.Stat(p.File); err == nil {
			return info.ModTime()
		}
	}
	return p.Changed
}

// learnFrom takes from one of Open MPI's profiles what a header would have told.
func (r *Run) learnFrom(p Profile) {
	if written := p.Written(); written.After(r.Start) {
		r.Start = written
	}
	if p.Observed.Has(prof.Internal) {
		r.Origin = OpenMPI
	}
	// These flows have no communicator, so they are in the order of kind and then peer.
	// No collective sends to self, but Open MPI books the root's own share.
	if at, found := slices.BinarySearchFunc(p.Flows, p.Rank, func(f prof.Flow, rank int) int {
		return cmp.Or(cmp.Compare(f.Kind, prof.Coll), f.Peer-rank)
	}); found {
		p.Flows = slices.Delete(p.Flows, at, at+1)
	}
	r.Size = max(r.Size, p.Run.Size, p.Rank+1)
	for kind := range prof.NumKinds {
		if flows := p.FlowsOf(kind); len(flows) > 0 {
			r.Size = max(r.Size, flows[len(flows)-1].Peer+1)
		}
	}
}

func (r *Run) ompiNotes() []string {
	hasColl := slices.ContainsFunc(r.All(), func(phase *Phase) bool {
		return slices.ContainsFunc(phase.Profiles, func(p Profile) bool { return len(p.FlowsOf(prof.Coll)) > 0 })
	})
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
		notes = append(notes, "these files are older than those of an earlier phase, and may be left from another run: "+Abridge(files))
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
			if written := p.Written(); written.After(latest[p.Rank]) {
				latest[p.Rank] = written
			} else if latest[p.Rank].Sub(written) > copying {
				files = append(files, p.File)
			}
		}
	}
	return slices.Compact(files)
}
