package placeview

import (
	"fmt"
	"slices"
	"strings"

	"gomon/aggregate/internal/analysis/place"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/summary"
)

const listedNodes = 32

// Figures compares the placements, for people.
func Figures(p *place.Plan) string {
	unit := strings.ToLower(p.Metric.Legend().Title)
	var rows [][]string
	add := func(name string, f place.Figure) {
		rows = append(rows, []string{name, summary.Digits(f.OffNode), units.Percent(f.Share)})
	}
	before := "in block order"
	if p.NowFits {
		before = "now"
		add("now", *p.Now)
	} else if p.Now != nil {
		add("now, on other nodes", *p.Now)
	}
	add("block", p.Block)
	add("round-robin", p.RoundRobin)
	add("after", p.After)

	text := fmt.Sprintf("%s on %s; %s %s in all.\n", units.Counted(len(p.Seats), "rank"), describe(p.Machine), summary.Digits(p.Total), unit) +
		summary.Listing([]string{"Placement", "Off-node " + unit, "Share"}, rows, 1)
	if gain, share := p.Gain(); gain.IsZero() {
		text += fmt.Sprintf("Nodes: no gain. Found nothing better than the ranks as they are %s.\n", before)
	} else {
		text += fmt.Sprintf("Nodes: %s fewer %s leave a node than %s.\n", units.Percent(share), unit, before)
	}
	if gain, share := p.SocketGain(); !gain.IsZero() {
		text += fmt.Sprintf("Sockets: %s %s pass between those of a node, %s fewer than with its ranks in order.\n",
			summary.Digits(p.SocketsAfter), unit, units.Percent(share))
	} else if p.Machine.Sockets > 1 {
		text += fmt.Sprintf("Sockets: no gain. %s %s pass between those of a node, with its ranks in order.\n", summary.Digits(p.SocketsAfter), unit)
	}
	return text
}

func describe(m place.Machine) string {
	slots := m.Slots()
	size := units.Counted(slices.Max(slots), "slot")
	if least := slices.Min(slots); least < slices.Max(slots) {
		size = fmt.Sprint(least, " to ", size)
	}
	if m.Sockets > 1 {
		size += fmt.Sprintf(" in %d sockets", m.Sockets)
	}
	return units.Counted(len(slots), "node") + " of " + size
}

// Table is the figures, and the ranks of the first nodes.
func Table(p *place.Plan) string {
	var rows [][]string
	for node, ranks := range p.Ranks()[:min(listedNodes, len(p.Machine.Nodes))] {
		rows = append(rows, []string{p.Machine.Name(node), list(p, ranks)})
	}
	text := Figures(p) + "\n" + summary.Listing([]string{"Node", "Ranks"}, rows, 2)
	if more := len(p.Machine.Nodes) - listedNodes; more > 0 {
		text += fmt.Sprintf("... and %s.\n", units.Counted(more, "more node"))
	}
	return text + "--format writes the placement for a launcher.\n"
}

// list writes the ranks of a node, such as "0-3,8 | 4,9", with a bar between sockets.
func list(p *place.Plan, ranks []int) string {
	follows := func(i int) bool {
		return i > 0 && i < len(ranks) && ranks[i] == ranks[i-1]+1 && p.Seats[ranks[i]].Socket == p.Seats[ranks[i-1]].Socket
	}
	var text strings.Builder
	for i, rank := range ranks {
		switch {
		case follows(i) && follows(i+1):
			continue
		case follows(i):
			text.WriteString("-")
		case i > 0 && p.Seats[rank].Socket != p.Seats[ranks[i-1]].Socket:
			text.WriteString(" | ")
		case i > 0:
			text.WriteString(",")
		}
		fmt.Fprint(&text, rank)
	}
	return text.String()
}
