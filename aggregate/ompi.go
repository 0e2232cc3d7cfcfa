package aggregate

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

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

// ompiRuns sorts the profiles of Open MPI's monitor into runs and phases. They
// have no header, so file names and the size of the world must do.
func ompiRuns(profiles []Profile) []*Run {
	type name struct {
		stem, prefix string
		phased       bool
		index        int
	}
	type runKey struct {
		stem   string
		phased bool
		size   int
	}
	names := map[string]name{}
	for _, p := range profiles {
		prefix := prefixOf(p.File)
		n := name{stem: prefix, prefix: prefix}
		if match := phasePrefix.FindStringSubmatch(prefix); match != nil {
			n.stem, n.phased = match[1], true
			n.index, _ = strconv.Atoi(match[2])
		}
		names[p.File] = n
	}
	sizes := map[string]int{} // for a file that does not list the world
	for _, p := range profiles {
		stem := names[p.File].stem
		sizes[stem] = max(sizes[stem], p.Run.Size)
	}
	var runs []*Run
	for _, same := range groupBy(profiles, func(p Profile) runKey {
		n := names[p.File]
		if p.Run.Size == 0 {
			return runKey{n.stem, n.phased, sizes[n.stem]}
		}
		return runKey{n.stem, n.phased, p.Run.Size}
	}) {
		run := &Run{Origin: OpenMPIMixed}
		for _, phase := range groupBy(same, func(p Profile) string { return names[p.File].prefix }) {
			n := names[phase[0].File]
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
	// No collective sends to self, but Open MPI books the root's own share.
	p.Flows = slices.DeleteFunc(p.Flows, func(f prof.Flow) bool { return f.Kind == prof.Coll && f.Peer == p.Rank })
	r.Size = max(r.Size, p.Run.Size, p.Rank+1)
	for i := range p.Flows {
		r.Size = max(r.Size, p.Flows[i].Peer+1)
	}
}

func (r *Run) ompiNotes() []string {
	var kinds prof.Kinds
	hasSizes := false
	for _, phase := range r.All() {
		for _, p := range phase.Profiles {
			for i := range p.Flows {
				kinds |= prof.KindsOf(p.Flows[i].Kind)
				hasSizes = hasSizes || len(p.Flows[i].Sizes) > 0
			}
		}
	}
	var notes []string
	if !hasSizes && kinds.Has(prof.Internal) {
		notes = append(notes, "the rows have no histograms, as in Open MPI 3.0, where I was the application's traffic and E the library's; "+
			"if so, p2p and internal are swapped here")
	}
	if kinds.Has(prof.Coll) {
		notes = append(notes, "Open MPI's C rows do not tell direction, so a gather or reduce points away from its root; "+
			"they include the library's own collectives; those from a rank to itself are left out")
	}
	if r.Origin == OpenMPIMixed && kinds.Has(prof.Coll) {
		notes = append(notes, "without I rows, p2p may hold the pieces of collectives (pml_monitoring_enable 1); "+
			"the views leave coll out, so as not to count them twice")
	}
	return notes
}
