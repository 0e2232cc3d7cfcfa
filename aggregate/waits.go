package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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
}

// sumWaits shares out each collective's time among the members that were late.
// What is left, the transfer itself included, has an unknown peer.
func (p *Phase) sumWaits() []Waiting {
	ranks := p.byRank()
	late := findLate(ranks)
	waits := make([]Waiting, 0, p.expectedWaits(late))
	index := map[Waiting]int{}
	add := func(row Waiting, peer int, waited time.Duration) {
		if row.Peer = peer; waited <= 0 {
			return
		}
		at := canonical(index, row, len(waits))
		if at == len(waits) {
			waits = append(waits, row)
		}
		waits[at].Time += waited
	}
	for _, own := range ranks {
		from := len(waits)
		for _, profile := range own {
			if untimed(profile) {
				continue
			}
			for _, w := range profile.Timing.Waits {
				if w.Peer != prof.AllPeers {
					add(Waiting{Rank: profile.Rank, Kind: w.Kind, Comm: w.Comm, Site: SiteOf(profile.Timing, w.Site)}, w.Peer, w.Time)
				}
			}
		}
		for _, s := range late[own[0].Rank] {
			row, rest := Waiting{Rank: s.rank, Kind: s.kind, Comm: s.comm, Site: s.Site}, s.total
			for _, peer := range slices.Sorted(maps.Keys(s.blame)) {
				waited := min(rest, time.Duration(s.blame[peer]))
				add(row, peer, waited)
				rest -= waited
			}
			add(row, prof.UnknownPeer, rest)
		}
		delete(late, own[0].Rank)
		for _, row := range waits[from:] { // unlike clear, in proportion to this rank's rows
			row.Time = 0
			delete(index, row)
		}
	}
	return waits
}

// expectedWaits estimates the rows of a phase, since growing a list of millions would take several times its room.
func (p *Phase) expectedWaits(late map[int][]*stay) (rows int) {
	for _, stays := range late {
		for _, s := range stays {
			rows += len(s.blame)
		}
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
			for _, w := range profile.Timing.Waits {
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
	for _, w := range p.Waits() {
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
