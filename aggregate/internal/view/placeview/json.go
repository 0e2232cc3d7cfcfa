package placeview

import (
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/place"
	"gomon/aggregate/internal/view/export"
)

// JSON is the plan for scripts.
func JSON(p *place.Plan) (Output, error) {
	type node struct {
		Name  string `json:"name"`
		Slots int    `json:"slots"`
		Ranks []int  `json:"ranks"`
	}
	type seat struct {
		Rank int `json:"rank"`
		place.Seat
	}
	type sockets struct {
		PerNode int             `json:"per_node"`
		InOrder aggregate.Count `json:"in_order"`
		After   aggregate.Count `json:"after"`
	}
	doc := struct {
		Ranks      int             `json:"ranks"`
		Metric     string          `json:"metric"`
		Total      aggregate.Count `json:"total"`
		Now        *place.Figure   `json:"now"`
		NowFits    bool            `json:"now_fits"`
		Block      place.Figure    `json:"block"`
		RoundRobin place.Figure    `json:"round_robin"`
		After      place.Figure    `json:"after"`
		Gain       aggregate.Count `json:"gain"`
		Sockets    *sockets        `json:"sockets"`
		Nodes      []node          `json:"nodes"`
		Placement  []seat          `json:"placement"`
	}{
		Ranks: len(p.Seats), Metric: aggregate.MetricNames[p.Metric], Total: p.Total,
		Now: p.Now, NowFits: p.NowFits, Block: p.Block, RoundRobin: p.RoundRobin, After: p.After,
	}
	doc.Gain, _ = p.Gain()
	if p.Machine.Sockets > 0 {
		doc.Sockets = &sockets{p.Machine.Sockets, p.SocketsInOrder, p.SocketsAfter}
	}
	for i, ranks := range p.Ranks() {
		doc.Nodes = append(doc.Nodes, node{p.Machine.Name(i), p.Machine.Nodes[i].Slots, append([]int{}, ranks...)})
	}
	for rank, s := range p.Seats {
		doc.Placement = append(doc.Placement, seat{rank, s})
	}
	var text strings.Builder
	err := export.JSON(&text, doc, "")
	return Output{Text: text.String()}, err
}
