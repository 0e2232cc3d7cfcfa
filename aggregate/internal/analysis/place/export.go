package place

import (
	"errors"
	"fmt"
	"math/big"

	"gomon/aggregate"
)

const (
	// exportBits keeps the sum of the weights, at both ends of each edge and with
	// light edges rounded up, within the 32-bit integers of METIS and Scotch.
	exportBits = 28
	// maxImpliedPairs is how many pairs uniform collectives may add to a Graph.
	maxImpliedPairs = 1 << 24
)

// Graph is the traffic as other partitioners take it: a vertex for each rank,
// and an edge for both directions of each pair.
type Graph struct {
	Arcs  [][]Arc // by rank
	Edges int
	Unit  *big.Int // the bytes or messages that a weight of 1 stands for
}

// NewGraph expands a matrix into a graph.
func NewGraph(m *aggregate.Matrix, metric aggregate.Metric) (*Graph, error) {
	if m.Implied() > maxImpliedPairs {
		return nil, fmt.Errorf("the collectives join up to %d pairs of ranks, and the limit is %d: use --kind p2p,rma, or --comm",
			m.Implied(), maxImpliedPairs)
	}
	if err := checkKnown(m); err != nil {
		return nil, err
	}
	s := scaleFor(m, metric, exportBits)
	g := pairGraph(m.Size(), m.Cells(), s)
	if len(g.arcs) == 0 {
		return nil, errors.New("no traffic of these kinds passes between ranks, so there is no graph to partition")
	}
	arcs := make([][]Arc, g.order())
	for rank := range arcs {
		arcs[rank] = g.from(rank)
	}
	return &Graph{arcs, len(g.arcs) / 2, new(big.Int).Lsh(big.NewInt(1), uint(s.shift))}, nil
}
