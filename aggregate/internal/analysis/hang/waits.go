package hang

import (
	"slices"
	"strings"

	"gomon/monitor/prof"
)

const noNode = -1

// link is one thing that a rank awaits, and the graph node of the ranks that can complete it.
type link struct {
	prof.Await
	node     int
	evidence evidence
	doubtful bool   // it proves no deadlock
	mismatch *level // set if the members of a collective made different calls
	call     *prof.Thread
}

// addNode adds a node that stands for several ranks to both graphs.
func (j *judge) addNode(possible, likely []int) int {
	j.possible, j.likely = append(j.possible, possible), append(j.likely, likely)
	return len(j.possible) - 1
}

// draw makes the graphs, and returns the ranks that are proven to be stuck.
func (j *judge) draw() (stuck []int) {
	j.possible, j.likely = make(graph, len(j.ranks)), make(graph, len(j.ranks))
	j.ledger, j.sequences, j.anyone = newLedger(j.ranks), map[sequence]*progress{}, map[prof.CommID]int{}
	j.findHolders()
	mayAct := make([]bool, len(j.ranks))
	for i := range j.ranks {
		if r := &j.ranks[i]; r.waits() {
			// A loop may stop polling, and another thread may make a call.
			mayAct[i] = !j.connect(r) || !r.steady || r.State.IsThreaded || len(r.calls) < len(r.State.Threads)
		} else {
			mayAct[i] = r.state != finished
		}
	}
	mayAct = slices.Concat(mayAct, make([]bool, len(j.possible)-len(mayAct)))
	j.possible.reversed().reach(mayAct)
	for i := range j.ranks {
		if !mayAct[i] && j.ranks[i].state == waiting {
			stuck = append(stuck, i)
		}
	}
	return stuck
}

// connect draws a rank's edges, and reports whether only those it points to can release it.
// Any request of a call may be complete, so a proof needs all its peers to be stuck, unless some are surely open.
func (j *judge) connect(r *rank) (blocked bool) {
	blocked = true
	links := make([]link, 0, 16)
	for _, t := range r.calls {
		links = links[:0]
		best := inFlight
		awaits, isPartial := t.Awaits, t.Partial
		if open := j.surelyOpen(r, t); open != nil {
			awaits, isPartial = open, false
		}
		for _, a := range awaits {
			l := j.linkOf(r, t, a)
			l.call, best = t, max(best, l.evidence)
			blocked = blocked && l.evidence != inFlight && !l.doubtful
			if l.node != noNode {
				j.possible[r.Rank], links = append(j.possible[r.Rank], l.node), append(links, l)
			}
		}
		blocked = blocked && best > unsure && !isPartial
		r.links = append(r.links, slices.DeleteFunc(links, func(l link) bool {
			needsPeer := best < open && l.node < len(j.ranks) && j.ranks[l.node].state == outside // a transfer may need both ends in MPI
			return !needsPeer && (l.evidence < best || best == inFlight)
		})...)
	}
	for _, l := range r.links {
		j.likely[r.Rank] = append(j.likely[r.Rank], l.node)
	}
	return blocked
}

// surelyOpen returns the receives of an MPI_Waitall that outnumber all that their peer has sent, if that peer waits
// too. The call cannot end without those, whatever becomes of its other requests.
func (j *judge) surelyOpen(r *rank, t *prof.Thread) (receives []prof.Await) {
	if r.function(t.Site) != "MPI_Waitall" {
		return nil
	}
	// A persistent request may not have been started.
	posted := slices.DeleteFunc(slices.Clone(t.Awaits), func(a prof.Await) bool {
		return a.Kind != prof.Receive || a.Peer < 0 || a.Peer >= len(j.ranks) || strings.Contains(r.function(a.Site), "_init")
	})
	counts := map[mailbox]uint64{}
	for _, a := range posted {
		counts[mailbox{a.Comm, a.Peer}]++
	}
	for _, a := range posted {
		peer, l := j.ranks[a.Peer].state, j.linkOf(r, t, a)
		if (peer == waiting || peer == finished) && l.evidence == open && !l.doubtful &&
			counts[mailbox{a.Comm, a.Peer}] > j.ledger.channel(pairOf(r.Rank, a), a.Comm).sent {
			receives = append(receives, a)
		}
	}
	return receives
}

func (j *judge) linkOf(r *rank, t *prof.Thread, a prof.Await) link {
	l := link{Await: a, node: a.Peer, evidence: unsure, doubtful: !r.countsHold()}
	switch {
	case j.overflow && a.Comm != prof.WorldComm: // the peer may have counted it in the entry that its excess communicators share
		if l.evidence = inFlight; !isMessage(a) || a.Peer < 0 || a.Peer >= len(j.ranks) {
			l.node = noNode
		}
		return l
	case a.Kind == prof.Collectively || a.Kind == prof.Fence:
		return j.linkCollective(r, a)
	case a.Peer == prof.AnyPeer:
		l.node = j.anyMember(r, a.Comm)
		l.doubtful = l.doubtful || j.hasGaps
	case a.Peer < 0 || a.Peer >= len(j.ranks):
		l.node = noNode
	default:
		l.doubtful = l.doubtful || !j.ranks[a.Peer].countsHold()
	}
	switch holders, held := j.holders[mailbox{a.Comm, a.Peer}]; {
	case l.node == noNode:
		l.evidence = inFlight
	case isMessage(a):
		l.evidence = j.ledger.weigh(r.Rank, t, a)
	case a.Kind == prof.Lock && held:
		l.node, l.evidence, l.doubtful = holders, open, true // the lock may be shared, or on another window
	default:
		l.doubtful = true
	}
	return l
}

// anyMember returns the node of a wildcard.
func (j *judge) anyMember(r *rank, comm prof.CommID) int {
	node, known := j.anyone[comm]
	if !known {
		node = noNode
		if members, all := j.members(r, comm); all {
			node = j.addNode(members, slices.DeleteFunc(slices.Clone(members), func(m int) bool { return j.ranks[m].state == finished }))
		}
		j.anyone[comm] = node
	}
	return node
}

// findHolders makes a node for the ranks that hold the lock on each window. A rank that still awaits the lock is none of them.
func (j *judge) findHolders() {
	j.holders = map[mailbox]int{}
	for i := range j.ranks {
		r := &j.ranks[i]
		if j.hasGaps = j.hasGaps || !r.countsHold(); !r.hasState() {
			continue
		}
		for _, lock := range r.State.Locks {
			if slices.ContainsFunc(r.calls, func(t *prof.Thread) bool {
				return slices.ContainsFunc(t.Awaits, func(a prof.Await) bool {
					return a.Kind == prof.Lock && a.Comm == lock.Comm && a.Peer == lock.Peer
				})
			}) {
				continue
			}
			window := mailbox{lock.Comm, lock.Peer}
			if _, known := j.holders[window]; !known {
				j.holders[window] = j.addNode(nil, nil)
			}
			j.likely[j.holders[window]] = append(j.likely[j.holders[window]], i)
		}
	}
}
