package report

import (
	"cmp"
	"maps"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/layers"
	"gomon/monitor/prof"
)

// layer is a layers.Layer of traffic, and waitLayer one of waits in nanoseconds.
type (
	layer struct {
		Kind    prof.Kind       `json:"kind"`
		Comm    int             `json:"comm"`
		Total   total           `json:"total"`
		Foreign total           `json:"foreign"`
		Sizes   map[uint8]count `json:"sizes"`
	}
	waitLayer struct {
		Kind    prof.Kind          `json:"kind"`
		Comm    int                `json:"comm"`
		Foreign aggregate.WaitTime `json:"foreign"`
		Unknown aggregate.WaitTime `json:"unknown"`
	}
)

func layersOf(traffic *layers.Set) (list []layer) {
	for _, l := range traffic.Layers {
		sizes := map[uint8]count{}
		for bucket, msgs := range l.Sizes {
			sizes[bucket] = count(msgs)
		}
		list = append(list, layer{l.Kind, l.Label, totalOf(l.Total), totalOf(l.Foreign), sizes})
	}
	return list
}

func waitLayersOf(waits *layers.Set) (list []waitLayer) {
	for _, l := range waits.Layers {
		list = append(list, waitLayer{l.Kind, l.Label, l.Foreign.Waited, l.UnknownPeer})
	}
	return list
}

type uniformColumns struct {
	layers.Uniform
	Ranks []int `json:"ranks"` // each less the one before
	volumes
}

// uniformOf returns the uniform flows in an order that does not vary.
func uniformOf(t *layers.Set) []uniformColumns {
	all := make([]uniformColumns, 0, len(t.Uniform))
	for f, byRank := range t.Uniform {
		columns, previous := uniformColumns{Uniform: f}, 0
		for _, rank := range slices.Sorted(maps.Keys(byRank)) {
			columns.Ranks, previous = append(columns.Ranks, rank-previous), rank
			columns.append(byRank[rank])
		}
		all = append(all, columns)
	}
	order := map[bool]int{true: 1}
	slices.SortFunc(all, func(a, b uniformColumns) int {
		return cmp.Or(a.Layer-b.Layer, a.Group-b.Group, order[a.Higher]-order[b.Higher], order[a.Inward]-order[b.Inward])
	})
	return all
}
