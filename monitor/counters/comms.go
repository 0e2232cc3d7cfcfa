package counters

import (
	"errors"
	"fmt"
	"slices"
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
	peers  *group
	listed bool // the profile names it
}

// table holds the records of one type, numbered from 1, and parses each only once
// a cell needs it: of many thousand communicators, few may have counted anything.
type table[T any] struct {
	records [][]byte
	parsed  map[int]*T
}

func (t *table[T]) len() int { return len(t.records) }

func (t *table[T]) add(record []byte) {
	if t.len() == cap(t.records) { // append alone grows a long slice by only a quarter
		t.records = slices.Grow(t.records, t.len())
	}
	t.records = append(t.records, record)
}

func (t *table[T]) get(number int, parse func(record []byte) (*T, error)) (value *T, err error) {
	if value = t.parsed[number]; value == nil {
		if value, err = parse(t.records[number-1]); err == nil {
			t.parsed[number] = value
		}
	}
	return value, err
}

func (d *decoder) parseGroup(record []byte) (*group, error) {
	count, spans := int(view[groupRecord](record).Count), arrayAfter[groupRecord, span](record)
	if count < 1 || count > len(spans) {
		return nil, fmt.Errorf("a group of %d spans", count)
	}
	var g group
	size := 0
	for _, stored := range spans[:count] {
		span := prof.Span{First: int(stored.First), Count: int(stored.Count), Step: int(stored.Step)}
		size += span.Count
		if !d.validSpan(span) || size > prof.MaxRanks {
			return nil, fmt.Errorf("a group with ranks outside a world of %d", d.profile.Run.Size)
		}
		g.spans, g.ends = append(g.spans, span), append(g.ends, size)
	}
	return &g, nil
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
	stored := view[commRecord](record)
	if stored.Members == 0 || int(max(stored.Members, stored.Remote)) > d.groups.len() {
		return errors.New("a communicator of an unknown group")
	}
	d.comms.add(record)
	if prof.CommID(stored.Id) != prof.WorldComm {
		return nil
	}
	_, err := d.comms.get(d.comms.len(), d.parseComm) // every profile has the world
	return err
}

func (d *decoder) parseComm(record []byte) (*comm, error) {
	stored := view[commRecord](record)
	members, err := d.groups.get(int(stored.Members), d.parseGroup)
	if err != nil {
		return nil, err
	}
	c := &comm{peers: members}
	c.ID = prof.CommID(stored.Id)
	c.Name = firstStrings(stored.Name[:], 1)[0]
	c.Members = members.spans
	if stored.Remote != 0 {
		if c.peers, err = d.groups.get(int(stored.Remote), d.parseGroup); err != nil {
			return nil, err
		}
		c.Remote = c.peers.spans
	}
	return c, nil
}
