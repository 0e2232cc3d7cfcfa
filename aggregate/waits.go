package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"gomon/monitor/prof"
)

// Waiting is the time that a rank waited at a site for one other.
type Waiting struct {
	Rank int
	Peer int // a world rank, prof.Foreign or prof.UnknownPeer
	Kind prof.Kind
	Comm prof.CommID // of a collective; otherwise prof.NoComm
	Site
	Time time.Duration
	// Candidates are the ranks that a wait for prof.UnknownPeer may have been for. It is nil if they are not all known.
	Candidates prof.Group
}

// waitTable holds each Waiting in a third of the room and without pointers, as a large job has millions.
type waitTable struct {
	rows  []waitRow
	sites []Site
	// unexplained has the calls on many requests that are in a row for an unknown peer.
	unexplained map[waitKey][]*stay
}

type waitRow struct {
	waitKey
	time time.Duration
}

// waitKey has no padding, so that it is hashed in one piece.
type waitKey struct {
	comm                   prof.CommID
	rank, peer, kind, site int32
}

// listedSite is a site and its place in a waitTable.
type listedSite struct {
	Site
	index int32
}

func (t *waitTable) list(s Site) *listedSite {
	t.sites = append(t.sites, s)
	return &listedSite{s, int32(len(t.sites) - 1)}
}

// Waits returns who waited for whom, by rank, in the profiles that have times.
// Each rank, peer, kind, communicator and site has one row, also in a sum of phases.
func (p *Phase) Waits() []Waiting {
	p = p.Cached()
	waits := make([]Waiting, 0, len(p.waitTable().rows))
	for w := range p.EachWait() {
		waits = append(waits, *w)
	}
	return waits
}

// EachWait yields the rows of [Phase.Waits] without making a list. It reuses the Waiting.
func (p *Phase) EachWait() iter.Seq[*Waiting] {
	return func(yield func(*Waiting) bool) {
		var w Waiting
		table := p.waitTable()
		for _, row := range table.rows {
			w.Rank, w.Peer, w.Kind, w.Comm, w.Site, w.Time = int(row.rank), int(row.peer), prof.Kind(row.kind), row.comm, table.sites[row.site], row.time
			if w.Candidates = nil; w.Peer == prof.UnknownPeer {
				w.Candidates = candidatesOf(table.unexplained[row.waitKey])
			}
			if !yield(&w) {
				return
			}
		}
	}
}

// sumWaits shares out the time of collectives, and of calls on many requests, among the ranks that were late.
// What is left, the transfer itself included, has an unknown peer.
func (p *Phase) sumWaits() *waitTable {
	blame := p.blame()
	table, stays := &waitTable{sites: slices.Clip(blame.sites), unexplained: map[waitKey][]*stay{}}, blame.stays
	ranks, sites := p.byRank(), NewSiteMemo(table.list)
	rows := make([]waitRow, 0, p.expectedWaits(stays))
	index := map[waitKey]int{}
	for own := range ranks {
		rank, from := own[0].Rank, len(rows)
		add := func(key waitKey, peer int, waited time.Duration) {
			if key.rank, key.peer = int32(rank), int32(peer); waited <= 0 {
				return
			}
			at := canonical(index, key, len(rows))
			if at == len(rows) {
				rows = append(rows, waitRow{waitKey: key})
			}
			rows[at].time += waited
		}
		for _, profile := range own {
			if untimed(profile) {
				continue
			}
			siteOf := sites.Of(profile.Timing)
			for _, w := range profile.Waits() {
				if w.Peer != prof.AllPeers && w.Candidates == nil {
					add(waitKey{site: siteOf[w.Site].index, comm: w.Comm, kind: int32(w.Kind)}, w.Peer, w.Time)
				}
			}
		}
		for ; len(stays) > 0 && stays[0].rank == rank; stays = stays[1:] {
			s := stays[0]
			key, rest := waitKey{site: s.index, comm: s.comm, kind: int32(s.kind)}, s.total
			for _, late := range s.blame {
				waited := min(rest, time.Duration(late.ns))
				add(key, late.rank, waited)
				rest -= waited
			}
			if add(key, prof.UnknownPeer, rest); rest > 0 && s.suspects != nil {
				key.rank, key.peer = int32(rank), prof.UnknownPeer
				table.unexplained[key] = append(table.unexplained[key], s)
			}
		}
		for _, row := range rows[from:] { // unlike clear, in proportion to this rank's rows
			delete(index, row.waitKey)
		}
	}
	table.rows = rows
	return table
}

// expectedWaits estimates the rows of a phase, since growing a list of millions would take several times its room.
func (p *Phase) expectedWaits(stays []*stay) (rows int) {
	for _, s := range stays {
		rows += len(s.blame)
	}
	for _, profile := range p.Profiles {
		if !untimed(profile) {
			rows += len(profile.Timing.Waits)
		}
	}
	return rows / max(1, len(p.Parts)) // phases mostly repeat each other's rows
}

// WaitTotals returns the nanoseconds of waiting of each kind, for whomever, as [Wait] reads them.
func (p *Phase) WaitTotals() (kinds [prof.NumKinds]Total) {
	for _, profile := range p.Profiles {
		if !untimed(profile) {
			for _, w := range profile.Waits() {
				kinds[w.Kind].Include(waitVolume(w.Time), 1)
			}
		}
	}
	return kinds
}

func waitVolume(waited time.Duration) prof.Volume { return prof.Volume{Bytes: uint64(waited)} }

// MatrixFor returns the matrix that holds a metric: that of the waits for Wait, and else that of the traffic.
func (p *Phase) MatrixFor(metric Metric, q Query) (*Matrix, error) {
	if metric != Wait {
		return p.Matrix(q)
	}
	if err := p.CheckTimed(); err != nil {
		return nil, err
	}
	switch q.Kinds = cmp.Or(q.Kinds, q.View.Kinds()); {
	case q.Kinds.Has(prof.Internal):
		return nil, ErrInternalWaits
	case len(q.Comms) > 0 && q.Kinds != prof.KindsOf(prof.Coll):
		return nil, errors.New("only waits in collectives have a communicator, so with --metric wait, --comm needs --kind coll")
	}
	m := &Matrix{Phase: p, Query: q, Waits: true}
	for w := range p.EachWait() {
		switch v := waitVolume(w.Time); {
		case !q.Kinds.Has(w.Kind) || !q.admits(w.Comm):
		case w.Peer == prof.Foreign:
			m.Foreign.Include(v, 1)
		case w.Peer == prof.UnknownPeer:
			m.UnknownPeer.Include(v, 1)
		default:
			m.cells = append(m.cells, Cell{w.Rank, w.Peer, v})
		}
	}
	m.cells = mergeCells(m.cells, p.Size)
	return m, nil
}

// Holds returns an error unless the matrix is of the sort that MatrixFor gives for a metric.
func (m *Matrix) Holds(metric Metric) error {
	if m.Waits != (metric == Wait) {
		return fmt.Errorf("the matrix does not hold the metric %s", MetricNames[metric])
	}
	return nil
}

// ErrInternalWaits is the answer to a query for the waits of internal traffic.
var ErrInternalWaits = errors.New("a rank waits in the application's calls, so --metric wait goes with --view app, or --kind without internal")
