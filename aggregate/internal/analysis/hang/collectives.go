package hang

import (
	"cmp"
	"slices"
	"strings"

	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// sequence is the collectives, or the fences, of one communicator.
type sequence struct {
	comm prof.CommID
	kind prof.AwaitKind
}

// level is the members that have begun the same number of calls of a sequence.
type level struct {
	count   uint64
	members []int
	upTo    int   // the node that stands for these members, and all that are further behind
	odd     []int // those whose call differs from that of most
	usual   int   // one of the rest
	oddNode int
}

// progress is how far the members have come in a sequence.
type progress struct {
	levels []level // lowest first
	unsure bool    // some member's count is unknown or incomplete
}

// members returns the world ranks of a communicator that the rank belongs to.
func (j *judge) members(r *rank, id prof.CommID) (members []int, all bool) {
	groups := prof.Group{{Count: len(j.ranks), Step: 1}}
	if c := r.Comm(id); c != nil && len(c.Members) > 0 {
		groups = slices.Concat(c.Members, c.Remote)
	} else if id != prof.WorldComm {
		return nil, false
	}
	for member := range groups.Ranks() {
		if member >= 0 && member < len(j.ranks) {
			members = append(members, member)
		}
	}
	return members, len(members) == groups.Size()
}

func (r *rank) collective(comm prof.CommID) prof.Collective {
	if r.hasState() {
		if i := slices.IndexFunc(r.State.Collectives, func(c prof.Collective) bool { return c.Comm == comm }); i >= 0 {
			return r.State.Collectives[i]
		}
	}
	return prof.Collective{Site: prof.NoSite}
}

func (j *judge) progressOf(r *rank, s sequence) *progress {
	if p := j.sequences[s]; p != nil {
		return p
	}
	members, all := j.members(r, s.comm)
	p := &progress{unsure: !all || slices.ContainsFunc(members, func(m int) bool {
		return !j.ranks[m].hasState() || j.ranks[m].Phase.Flags&(prof.Paused|prof.Lossy) != 0
	})}
	begun := func(member int) uint64 {
		c := j.ranks[member].collective(s.comm)
		if s.kind == prof.Fence {
			return c.Fences
		}
		return c.Count
	}
	for same := range group.Adjacent(group.SortedBy(members, begun, cmp.Compare), begun) {
		p.levels = append(p.levels, level{count: begun(same[0]), members: same})
	}
	for i := range p.levels {
		l := &p.levels[i]
		behind := slices.Clip(l.members)
		if i > 0 {
			behind = append(behind, p.levels[i-1].upTo)
		}
		l.upTo = j.addNode(behind, behind)
		if s.kind == prof.Collectively && l.count > 0 {
			j.findOdd(l, s.comm)
		}
	}
	j.sequences[s] = p
	return p
}

// signature is what all members of a collective must agree on.
type signature struct {
	function string
	root     int
}

func (r *rank) signature(comm prof.CommID) signature {
	c := r.collective(comm)
	s := signature{strings.TrimSuffix(r.function(c.Site), "_c"), prof.AnyPeer}
	if known := r.Comm(comm); known != nil && len(known.Remote) > 0 {
		return s // the two sides name the root differently
	}
	for _, t := range r.calls {
		for _, a := range t.Awaits {
			if a.Kind == prof.Collectively && a.Comm == comm && uint64(a.Tag) == c.Count {
				s.root = a.Peer
			}
		}
	}
	return s
}

// findOdd compares the functions of a level's members, and failing that their roots.
func (j *judge) findOdd(l *level, comm prof.CommID) {
	of := func(member int) signature { return j.ranks[member].signature(comm) }
	alike := group.By(l.members, func(m int) string { return of(m).function })
	for _, same := range alike {
		if function := of(same[0]).function; function == "" || strings.HasPrefix(function, "MPI_Start") { // persistent ones start in any order
			return
		}
	}
	if len(alike) == 1 {
		alike = group.By(slices.DeleteFunc(slices.Clone(l.members), func(m int) bool { return of(m).root < 0 }), of)
	}
	if len(alike) > 1 {
		l.odd, l.usual = minority(alike)
		l.oddNode = j.addNode(nil, l.odd)
	}
}

// minority returns the ranks outside the largest set, and a rank of that set. In a tie
// it returns all ranks, and a rank of another set than the first's.
func minority(sets [][]int) (odd []int, usual int) {
	slices.SortFunc(sets, func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	if len(sets) > 1 && len(sets[0]) > len(sets[1]) {
		return slices.Concat(sets[1:]...), sets[0][0]
	}
	return slices.Concat(sets...), sets[len(sets)-1][0]
}

// linkCollective points to the members that are at odds with the rest, or else to those that are behind.
func (j *judge) linkCollective(r *rank, a prof.Await) link {
	p := j.progressOf(r, sequence{a.Comm, a.Kind})
	i, found := slices.BinarySearchFunc(p.levels, uint64(a.Tag), func(l level, count uint64) int { return cmp.Compare(l.count, count) })
	switch {
	case found && p.levels[i].odd != nil:
		return link{Await: a, node: p.levels[i].oddNode, evidence: open, doubtful: p.unsure, mismatch: &p.levels[i]}
	case i > 0:
		return link{Await: a, node: p.levels[i-1].upTo, evidence: open, doubtful: p.unsure}
	}
	return link{Await: a, node: noNode}
}
