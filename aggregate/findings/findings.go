// Package findings says in a few lines what a phase's traffic is like.
// docs/findings.md gives the thresholds.
package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/units"
	"gomon/monitor/prof"
)

// Finding is one sentence, with its numbers.
type Finding struct{ Topic, Text string }

const (
	hotFactor       = 1.5
	hotRanksNamed   = 4
	tinyBuckets     = 9 // under 256 bytes
	floodPerRank    = 1000
	maxImpliedPairs = 1 << 20
)

// Of returns the findings of a phase, from what the application asked for.
func Of(phase *aggregate.Phase) []Finding {
	stats := phase.Stats()
	var found []Finding
	add := func(topic, text string) {
		if text != "" {
			found = append(found, Finding{topic, text})
		}
	}
	if direct, err := phase.Matrix(aggregate.Query{Kinds: prof.KindsOf(prof.P2P, prof.RMA)}); err == nil {
		g := graphOf(direct)
		add("Pattern", g.pattern("p2p and RMA"))
		add("Collectives", collectives(phase, stats))
		if len(phase.Missing) == 0 { // an unknown rank would look idle
			add("Imbalance", g.imbalance(phase.Size))
		}
	}
	add("Tiny messages", flood(phase, stats))
	add("Off node", offNode(phase))
	return found
}

func count(n float64) string { return units.InThrees(fmt.Sprintf("%.0f", n)) }

// collectives describes them where they are most of the volume.
func collectives(phase *aggregate.Phase, stats *aggregate.Stats) string {
	coll := stats.Kinds[prof.Coll].Bytes.Float()
	all := coll + stats.Kinds[prof.P2P].Bytes.Float() + stats.Kinds[prof.RMA].Bytes.Float()
	if phase.Origin != aggregate.Gomon || coll <= all/2 {
		return ""
	}
	text := fmt.Sprintf("%s of the bytes are their logical volume (%s)", units.Percent(coll/all), units.Bytes(coll))
	if len(stats.Calls) > 0 {
		top := stats.Calls[0]
		text += fmt.Sprintf("; the heaviest call is %s (%s)", top.Function, units.Bytes(top.Bytes.Float()))
	}
	if m, err := phase.Matrix(aggregate.Query{Kinds: prof.KindsOf(prof.Coll)}); err == nil && m.Implied() <= maxImpliedPairs {
		if shape, _ := graphOf(m).recognize(); shape != "" {
			text += "; pattern: " + shape
		}
	}
	return text
}

// imbalance names the ranks that send and receive far more than the mean.
func (g *graph) imbalance(ranks int) string {
	if g.unit != "bytes" || g.total == 0 {
		return ""
	}
	loads, mean := g.loads(), 2*g.total/float64(ranks)
	var hot []int
	for node, load := range loads {
		if load >= hotFactor*mean {
			hot = append(hot, node)
		}
	}
	if hot == nil {
		return ""
	}
	slices.SortStableFunc(hot, func(a, b int) int { return cmp.Compare(loads[b], loads[a]) })
	var names []string
	for _, node := range hot[:min(len(hot), hotRanksNamed)] {
		names = append(names, fmt.Sprintf("rank %d (%.1fx)", g.ranks[node], loads[node]/mean))
	}
	text := strings.Join(names, ", ")
	if len(hot) > len(names) {
		text += fmt.Sprintf(" and %d more", len(hot)-len(names))
	}
	text = fmt.Sprintf("far above the mean of %s sent and received per rank: %s", units.Bytes(mean), text)
	if idle := ranks - len(g.ranks); idle > 0 {
		text += fmt.Sprintf("; %d of %d ranks have no p2p or RMA traffic", idle, ranks)
	}
	return text
}

func flood(phase *aggregate.Phase, stats *aggregate.Stats) string {
	var tiny, all float64
	for bucket := range prof.NumBuckets {
		msgs := stats.Sizes[prof.P2P][bucket].Plus(stats.Sizes[prof.RMA][bucket]).Float()
		if all += msgs; bucket < tinyBuckets {
			tiny += msgs
		}
	}
	perRank := tiny / float64(phase.Size)
	// Half is not enough: every get has an empty request, however large its reply.
	if tiny <= all/2 || perRank < floodPerRank {
		return ""
	}
	text := fmt.Sprintf("%s of %s messages (%s) are under 256 B", count(tiny), count(all), units.Percent(tiny/all))
	if phase.Duration > 0 && phase.Flags&prof.CutShort == 0 {
		text += fmt.Sprintf(", %s per rank and second", count(math.Ceil(perRank/phase.Duration.Seconds())))
	}
	return text + "; fewer, larger ones would spend less time on latency"
}

func offNode(phase *aggregate.Phase) string {
	m, err := phase.Matrix(aggregate.Query{})
	if err != nil {
		return ""
	}
	hosts, err := m.Hosts()
	if err != nil || hosts.OffNode.Bytes.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s of the bytes (%s) leave their node; monagg place tells whether another placement would do better",
		units.Percent(hosts.OffNodeShare(aggregate.Bytes)), units.Bytes(hosts.OffNode.Bytes.Float()))
}
