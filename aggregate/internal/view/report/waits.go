package report

import (
	"gomon/aggregate"
	"gomon/monitor/prof"
)

// waitLayer is the waiting of one kind in one communicator. Its volumes, and
// those of its cells, hold nanoseconds in the place of bytes.
type waitLayer struct {
	Kind    prof.Kind `json:"kind"`
	Comm    int       `json:"comm"`
	Foreign total     `json:"foreign"`
	Unknown total     `json:"unknown"` // cannot be laid to a rank
}

// collectWaits returns cells that lead from a rank to the one that it waited for.
func (b *builder) collectWaits(phase *aggregate.Phase) (layers []waitLayer, cells []cell) {
	positions := map[[2]int]int{}
	for w := range phase.EachWait() {
		comm := b.placeOf(w.Comm)
		at, isNew := position(positions, [2]int{int(w.Kind), comm})
		if isNew {
			layers = append(layers, waitLayer{Kind: w.Kind, Comm: comm})
		}
		switch v := (prof.Volume{Bytes: uint64(w.Time)}); w.Peer {
		case prof.Foreign:
			layers[at].Foreign.include(v, 1)
		case prof.UnknownPeer:
			layers[at].Unknown.include(v, 1)
		default:
			cells = append(cells, cell{at, w.Rank, w.Peer, v})
		}
	}
	return layers, merge(cells)
}
