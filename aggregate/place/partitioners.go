package place

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/big"

	"gomon/aggregate"
)

const (
	// exportBits keeps the sum of the weights, at both ends of each edge and with
	// light edges rounded up, within the 32-bit integers of METIS and Scotch.
	exportBits = 28
	// MaxImpliedPairs is how many pairs uniform collectives may add to a Graph.
	MaxImpliedPairs = 1 << 24
)

// Graph is the traffic as other partitioners take it: a vertex for each rank,
// and an edge for both directions of each pair.
type Graph struct {
	g    *graph
	Unit *big.Int // the bytes or messages that a weight of 1 stands for
}

// NewGraph expands a matrix into a graph.
func NewGraph(m *aggregate.Matrix, metric aggregate.Metric) (*Graph, error) {
	if m.Implied() > MaxImpliedPairs {
		return nil, fmt.Errorf("the collectives join up to %d pairs of ranks, and the limit is %d: use --kind p2p,rma, or --comm",
			m.Implied(), MaxImpliedPairs)
	}
	if err := checkKnown(m); err != nil {
		return nil, err
	}
	s := scaleFor(m, metric, exportBits)
	g := pairGraph(m.Size(), m.Cells(), s)
	if len(g.arcs) == 0 {
		return nil, errors.New("no traffic of these kinds passes between ranks, so there is no graph to partition")
	}
	return &Graph{g, new(big.Int).Lsh(big.NewInt(1), uint(s.shift))}, nil
}

// WriteMETIS writes a graph file of METIS, in which rank 0 is vertex 1.
func (g *Graph) WriteMETIS(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%d %d 001\n", g.g.order(), len(g.g.arcs)/2)
	for v := range g.g.order() {
		space := ""
		for _, a := range g.g.from(v) {
			fmt.Fprintf(out, "%s%d %d", space, a.to+1, a.weight)
			space = " "
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// WriteScotch writes a source graph of Scotch, in which rank 0 is vertex 0.
func (g *Graph) WriteScotch(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "0\n%d %d\n0 010\n", g.g.order(), len(g.g.arcs))
	for v := range g.g.order() {
		fmt.Fprint(out, len(g.g.from(v)))
		for _, a := range g.g.from(v) {
			fmt.Fprintf(out, " %d %d", a.weight, a.to)
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
