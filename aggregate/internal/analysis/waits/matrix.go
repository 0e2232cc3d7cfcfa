package waits

import (
	"cmp"
	"errors"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// ErrInternal is the answer to a query for the waits of internal traffic.
var ErrInternal = errors.New("a rank waits in the application's calls, so --metric wait goes with --view app, or --kind without internal")

// MatrixFor returns the matrix that holds a metric: that of the waits for aggregate.Wait, and else that of the traffic.
func MatrixFor(p *aggregate.Phase, metric aggregate.Metric, q aggregate.Query) (*aggregate.Matrix, error) {
	if metric != aggregate.Wait {
		return p.Matrix(q)
	}
	if err := p.CheckTimed(); err != nil {
		return nil, err
	}
	switch q.Kinds = cmp.Or(q.Kinds, q.View.Kinds()); {
	case q.Kinds.Has(prof.Internal):
		return nil, ErrInternal
	case len(q.Comms) > 0 && q.Kinds != prof.KindsOf(prof.Coll):
		return nil, errors.New("only waits in collectives have a communicator, so with --metric wait, --comm needs --kind coll")
	}
	return p.WaitMatrix(q, func(yield func(aggregate.Cell) bool) {
		for w := range Of(p).All() {
			if q.Kinds.Has(w.Kind) && q.Admits(w.Comm) && !yield(w.Cell()) {
				return
			}
		}
	}), nil
}

// Cell returns the wait as an entry of a matrix.
func (w *Waiting) Cell() aggregate.Cell {
	return aggregate.Cell{Src: w.Rank, Dst: w.Peer, Amount: aggregate.Amount{Waited: aggregate.WaitTime(w.Time)}}
}
