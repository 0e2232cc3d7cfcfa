package load

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/unpack"
	"gomon/monitor/prof"
)

func isOMPI(p aggregate.Profile) bool { return p.Version == 0 }

func ompiProfiles(profiles []aggregate.Profile) (ompi []aggregate.Profile) {
	for _, p := range profiles {
		if isOMPI(p) {
			ompi = append(ompi, p)
		}
	}
	return ompi
}

// phasePrefix is the naming that Open MPI's own scripts expect of phases.
var phasePrefix = regexp.MustCompile(`^(.*)_(\d{1,9})$`)

// ompiName is what stands in for a header in Open MPI's files.
type ompiName struct {
	stem, prefix string // of the run, and of the phase
	phased       bool
	index        int
}

func ompiNameOf(p aggregate.Profile, alone bool) ompiName {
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
func ompiNames(profiles []aggregate.Profile) map[*prof.Profile]ompiName {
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
func ompiRuns(profiles []aggregate.Profile) []*aggregate.Run {
	type runKey struct {
		stem   string
		phased bool
		size   int
	}
	names := ompiNames(profiles)
	sizes := map[string]int{} // for a file that does not list the world
	for i, p := range profiles {
		if p.Changed.IsZero() {
			if info, err := os.Stat(p.File); err == nil {
				profiles[i].Changed = info.ModTime()
			}
		}
		stem := names[p.Profile].stem
		sizes[stem] = max(sizes[stem], p.Run.Size)
	}
	var runs []*aggregate.Run
	for _, same := range group.By(profiles, func(p aggregate.Profile) runKey {
		n := names[p.Profile]
		if p.Run.Size == 0 {
			return runKey{n.stem, n.phased, sizes[n.stem]}
		}
		return runKey{n.stem, n.phased, p.Run.Size}
	}) {
		run := &aggregate.Run{Origin: aggregate.OpenMPIMixed}
		for _, phase := range group.By(same, func(p aggregate.Profile) ompiName { return names[p.Profile] }) {
			n := names[phase[0].Profile]
			run.Add(&aggregate.Phase{Index: n.index, Whole: !n.phased, Prefix: n.prefix, Profiles: phase})
		}
		for _, p := range same {
			learn(run, p)
		}
		runs = append(runs, run)
	}
	return runs
}

// learn takes from one of Open MPI's profiles what a header would have told.
func learn(r *aggregate.Run, p aggregate.Profile) {
	if p.Changed.After(r.Start) {
		r.Start = p.Changed
	}
	if p.Observed.Has(prof.Internal) {
		r.Origin = aggregate.OpenMPI
	}
	// These flows have no communicator, so they are in the order of kind and then peer.
	// No collective sends to self, but Open MPI counts the root's own share.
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
