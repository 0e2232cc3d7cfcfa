package prof

import (
	"iter"
	"strconv"
)

// Span is Count world ranks, Step apart. Foreign members have First == Foreign
// and Step == 0.
type Span struct{ First, Count, Step int }

// Last returns the final rank of the span.
func (s Span) Last() int { return s.First + (s.Count-1)*s.Step }

// Group lists processes in the order of their ranks in a communicator. Regular
// groups take the same room at any size.
type Group []Span

// GroupOf returns the group of the given world ranks.
func GroupOf(ranks ...int) Group {
	var g Group
	for _, rank := range ranks {
		g.Append(rank)
	}
	return g
}

// Append adds a world rank, or Foreign, to the end of the group.
func (g *Group) Append(rank int) {
	if n := len(*g); n > 0 {
		tail := &(*g)[n-1]
		if (tail.First == Foreign) == (rank == Foreign) && (tail.Count == 1 || rank == tail.Last()+tail.Step) {
			tail.Step = rank - tail.Last()
			tail.Count++
			return
		}
	}
	*g = append(*g, Span{First: rank, Count: 1})
}

// Size returns the number of members.
func (g Group) Size() int {
	size := 0
	for _, s := range g {
		size += s.Count
	}
	return size
}

// Ranks yields the members in order.
func (g Group) Ranks() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, s := range g {
			for i := range s.Count {
				if !yield(s.First + i*s.Step) {
					return
				}
			}
		}
	}
}

// Position returns the rank in the group of a world rank.
func (g Group) Position(rank int) (position int, member bool) {
	for _, s := range g {
		offset := rank - s.First
		if offset == 0 {
			return position, true
		}
		if s.Step != 0 && offset%s.Step == 0 && offset/s.Step > 0 && offset/s.Step < s.Count {
			return position + offset/s.Step, true
		}
		position += s.Count
	}
	return 0, false
}

// String returns the compact form, such as "0-6:2,9,foreign*2".
func (g Group) String() string {
	var b []byte
	for i, s := range g {
		if i > 0 {
			b = append(b, ',')
		}
		if s.First == Foreign {
			b = strconv.AppendInt(append(b, "foreign*"...), int64(s.Count), 10)
			continue
		}
		b = strconv.AppendInt(b, int64(s.First), 10)
		if s.Count == 1 {
			continue
		}
		b = strconv.AppendInt(append(b, '-'), int64(s.Last()), 10)
		if stride := max(s.Step, -s.Step); stride > 1 {
			b = strconv.AppendInt(append(b, ':'), int64(stride), 10)
		}
	}
	return string(b)
}
