package placeview

import (
	"bufio"
	"fmt"
	"io"

	"gomon/aggregate/internal/analysis/place"
)

// WriteMETIS writes a graph file of METIS, in which rank 0 is vertex 1.
func WriteMETIS(w io.Writer, g *place.Graph) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%d %d 001\n", len(g.Arcs), g.Edges)
	for _, arcs := range g.Arcs {
		space := ""
		for _, a := range arcs {
			fmt.Fprintf(out, "%s%d %d", space, a.To+1, a.Weight)
			space = " "
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// WriteScotch writes a source graph of Scotch, in which rank 0 is vertex 0.
func WriteScotch(w io.Writer, g *place.Graph) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "0\n%d %d\n0 010\n", len(g.Arcs), 2*g.Edges)
	for _, arcs := range g.Arcs {
		fmt.Fprint(out, len(arcs))
		for _, a := range arcs {
			fmt.Fprintf(out, " %d %d", a.Weight, a.To)
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
