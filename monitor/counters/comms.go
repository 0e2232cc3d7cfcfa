package counters

import (
	"errors"
	"fmt"
	"sort"

	"gomon/monitor/prof"
)

// group is a member list that can be indexed by rank.
type group struct {
	spans prof.Group
	ends  []int // ends[i] members lie in spans[:i+1]
}

func (g *group) size() int { return g.ends[len(g.ends)-1] }

func (g *group) worldRank(rank int) int {
	i := sort.SearchInts(g.ends, rank+1)
	span := g.spans[i]
	return span.First + (rank-g.ends[i]+span.Count)*span.Step
}

// comm is a communicator with the group in which its cells name their peers.
type comm struct {
	prof.Comm
	peers group
	used  bool
}

func (d *decoder) addGroup(record []byte) error {
	count, spans := int32At(record, 8), record[12:]
	if count < 1 || count > len(spans)/spanSize {
		return fmt.Errorf("a group of %d spans", count)
	}
	var g group
	size := 0
	for i := range count {
		at := i * spanSize
		span := prof.Span{First: int32At(spans, at), Count: int32At(spans, at+4), Step: int32At(spans, at+8)}
		size += span.Count
		if !d.validSpan(span) || size > maxWorldSize {
			return fmt.Errorf("a group with ranks outside a world of %d", d.profile.Run.Size)
		}
		g.spans, g.ends = append(g.spans, span), append(g.ends, size)
	}
	d.groups = append(d.groups, g)
	return nil
}

func (d *decoder) validSpan(s prof.Span) bool {
	if s.Count < 1 {
		return false
	}
	if s.First == prof.Foreign {
		return s.Step == 0
	}
	return (s.Step == 0) == (s.Count == 1) && min(s.First, s.Last()) >= 0 && max(s.First, s.Last()) < d.profile.Run.Size
}

func (d *decoder) addComm(record []byte) error {
	members, remote := int32At(record, 16), int32At(record, 20)
	if members < 1 || remote < 0 || max(members, remote) > len(d.groups) {
		return errors.New("a communicator of an unknown group")
	}
	c := comm{peers: d.groups[members-1]}
	c.ID = prof.CommID(le.Uint64(record[8:]))
	c.Name = firstStrings(record[commNameStart:], 1)[0]
	c.Members = c.peers.spans
	if remote > 0 {
		c.peers = d.groups[remote-1]
		c.Remote = c.peers.spans
	}
	c.used = c.ID == prof.WorldComm
	d.comms = append(d.comms, c)
	return nil
}
