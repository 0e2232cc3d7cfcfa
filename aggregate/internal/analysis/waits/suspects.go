package waits

import (
	"cmp"
	"slices"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// maxSuspects is how many ranks one candidate can stand for. Beyond it only those longest outside MPI
// are kept, or a collective would cost the square of its size.
const maxSuspects = 16

// suspectFinder turns candidates into suspects.
type suspectFinder struct {
	phase   *aggregate.Phase
	all     peers
	members map[prof.CommID][]int
	senders map[int][]int // by receiver; nil until needed
}

// gatherPeers makes a siteWait of each wait that has candidates.
func gatherPeers(phase *aggregate.Phase, sites *aggregate.SiteMemo[*listedSite]) peers {
	l := suspectFinder{phase: phase, all: make(peers, phase.Size), members: map[prof.CommID][]int{}}
	for _, t := range phase.RankTimes() {
		l.all[t.Rank] = &peer{member: member{rank: t.Rank, outside: float64(t.Work())}, margin: float64(t.Margin + t.Bias)}
	}
	for _, profile := range phase.Profiles {
		p := l.all[profile.Rank]
		if p == nil {
			continue
		}
		listed := sites.Of(profile.Timing)
		for i, s := range profile.Timing.Sites {
			if operation(s.Function) == "Wait" {
				p.completions = append(p.completions, completion{listed[i], float64(s.Time)})
			}
		}
		for _, w := range profile.Waits() {
			switch {
			case w.Time > 0 && w.Candidates != nil:
				s := &siteWait{member: &p.member, listedSite: listed[w.Site], kind: prof.P2P, comm: w.Comm, total: w.Time, suspects: l.suspects(profile, w)}
				p.siteWaits = append(p.siteWaits, s)
				for _, c := range s.suspects {
					l.all.link(p, c.rank)
				}
			case w.Kind == prof.P2P && w.Peer >= 0:
				p.known = append(p.known, delay{w.Peer, float64(w.Time)})
				l.all.link(p, w.Peer)
			}
		}
	}
	return l.all
}

func (all peers) link(waiter *peer, rank int) {
	if other := all.of(rank); other != nil {
		other.waiters = appendOnce(other.waiters, waiter)
	}
}

// suspects returns them by rank. A rank is not late for itself.
func (l *suspectFinder) suspects(profile aggregate.Profile, w prof.Wait) []suspect {
	list := make([]suspect, 0, len(w.Candidates))
	for _, c := range w.Candidates {
		ranks := []int{max(c.Peer, prof.Foreign)}
		switch c.Peer {
		case prof.AllPeers:
			ranks = l.membersOf(profile, c.Comm)
		case prof.AnyPeer:
			ranks = l.sendersTo(profile.Rank)
		}
		for _, rank := range ranks {
			if rank != profile.Rank {
				list = append(list, suspect{rank, float64(c.Time)})
			}
		}
	}
	slices.SortFunc(list, func(a, b suspect) int { return cmp.Or(a.rank-b.rank, cmp.Compare(b.most, a.most)) })
	return slices.CompactFunc(list, func(a, b suspect) bool { return a.rank == b.rank })
}

func (l *suspectFinder) membersOf(profile aggregate.Profile, id prof.CommID) []int {
	if _, known := l.members[id]; !known {
		l.members[id] = []int{prof.UnknownPeer}
		if comm := profile.Comm(id); comm != nil {
			l.members[id] = l.likeliest(slices.Collect(slices.Concat(comm.Members, comm.Remote).Ranks()))
		}
	}
	return l.members[id]
}

// sendersTo returns the ranks that sent to one in this phase.
func (l *suspectFinder) sendersTo(rank int) []int {
	if l.senders == nil {
		l.senders = map[int][]int{}
		for _, p := range l.phase.Profiles {
			for _, f := range p.FlowsOf(prof.P2P) {
				l.senders[f.Peer] = appendOnce(l.senders[f.Peer], p.Rank)
			}
		}
		for receiver, ranks := range l.senders {
			l.senders[receiver] = l.likeliest(ranks)
		}
	}
	if l.senders[rank] == nil || len(l.phase.Missing) > 0 {
		return append([]int{prof.UnknownPeer}, l.senders[rank]...)
	}
	return l.senders[rank]
}

// likeliest puts prof.UnknownPeer in place of the ranks that it leaves out.
func (l *suspectFinder) likeliest(ranks []int) []int {
	if len(ranks) <= maxSuspects {
		return ranks
	}
	ranks = slices.DeleteFunc(ranks, func(rank int) bool { return l.all.of(rank) == nil })
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(l.all[b].outside, l.all[a].outside) })
	return append(slices.Clone(ranks[:min(len(ranks), maxSuspects)]), prof.UnknownPeer)
}
