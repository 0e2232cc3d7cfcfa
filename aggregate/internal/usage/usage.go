// Package usage sums up each rank's use of MPI in a phase: by function, by call site and by stack.
package usage

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// Rank is a rank's profiles in a phase: one, or several in a sum of phases.
type Rank []aggregate.Profile

// Ranks yields those that have a profile, in order.
func Ranks(phase *aggregate.Phase) iter.Seq2[int, Rank] {
	ranks := map[int]Rank{}
	for _, p := range phase.Profiles {
		ranks[p.Rank] = append(ranks[p.Rank], p)
	}
	return func(yield func(int, Rank) bool) {
		for _, rank := range slices.Sorted(maps.Keys(ranks)) {
			if !yield(rank, ranks[rank]) {
				return
			}
		}
	}
}

// Timed reports whether all the profiles have times and sites.
func (r Rank) Timed() bool {
	return !slices.ContainsFunc(r, func(p aggregate.Profile) bool { return p.Timing == nil })
}

// Cost is what some calls came to.
type Cost struct {
	Calls, Bytes uint64
	Timed        bool
	Time         time.Duration

	variance float64
	age      time.Duration
}

func (c *Cost) add(p aggregate.Profile, s *prof.Site) {
	c.Calls += s.Calls
	c.Bytes += s.Bytes
	c.Timed = true
	c.Time += s.Time
	c.variance += float64(s.Deviation) * float64(s.Deviation)
	c.age = max(c.age, p.Phase.End.Sub(p.Run.Start))
}

// Margin returns how far Time may be off.
func (c *Cost) Margin() time.Duration { return prof.Margin(c.variance, c.age) }

// Function is all the calls of one MPI function.
type Function struct {
	Name string
	Cost
}

// Functions returns them by name. One that has no site has its counts, and no time.
func (r Rank) Functions() []*Function {
	functions := map[string]*Function{}
	named := func(name string) *Function {
		if functions[name] == nil {
			functions[name] = &Function{Name: name}
		}
		return functions[name]
	}
	if r.Timed() {
		for _, p := range r {
			for i, s := range p.Timing.Sites {
				named(s.Function).add(p, &p.Timing.Sites[i])
			}
		}
	}
	for _, p := range r {
		for _, c := range p.Calls {
			if f := named(c.Function); !f.Timed {
				f.Calls += c.Calls
				f.Bytes += c.Bytes
			}
		}
	}
	return slices.SortedFunc(maps.Values(functions), func(a, b *Function) int { return cmp.Compare(a.Name, b.Name) })
}

// Site is the calls from one return address.
type Site struct {
	aggregate.Site
	Cost
	// Stacks share out Time, in the proportions that were sampled. A site that was never sampled has one without frames.
	Stacks []Stack
}

// Stack is one way by which the program came to a site.
type Stack struct {
	Frames []Address // outwards
	Time   time.Duration
}

// Address is a return address, in terms that hold for every rank. It is zero for code in no object.
type Address struct {
	Object prof.Object
	Offset uint64
}

// Sites returns them by function and address, or nothing if the rank is not Timed.
func (r Rank) Sites() []*Site {
	if !r.Timed() {
		return nil
	}
	sites := map[aggregate.Site]*Site{}
	for _, p := range r {
		for i := range p.Timing.Sites {
			key := aggregate.SiteOf(p.Timing, i)
			if sites[key] == nil {
				sites[key] = &Site{Site: key}
			}
			sites[key].add(p, &p.Timing.Sites[i])
		}
	}
	return slices.SortedFunc(maps.Values(sites), func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Object.Path, b.Object.Path),
			cmp.Compare(a.Object.ID, b.Object.ID), cmp.Compare(a.Offset, b.Offset))
	})
}

// SitesWithStacks is Sites with their Stacks filled in.
func (r Rank) SitesWithStacks() []*Site {
	if !r.Timed() {
		return nil
	}
	type key struct {
		aggregate.Site
		frames string
	}
	index, stacks := map[key]int{}, map[aggregate.Site][]Stack{}
	for _, p := range r {
		for _, s := range p.Timing.Stacks {
			frames := make([]Address, len(s.Frames))
			for i, a := range s.Frames {
				if a.Object != prof.NoObject {
					frames[i] = Address{p.Timing.Objects[a.Object], a.Offset}
				}
			}
			k := key{aggregate.SiteOf(p.Timing, s.Site), fmt.Sprint(frames)}
			if _, ok := index[k]; !ok {
				index[k] = len(stacks[k.Site])
				stacks[k.Site] = append(stacks[k.Site], Stack{Frames: frames})
			}
			stacks[k.Site][index[k]].Time += s.Time
		}
	}
	sites := r.Sites()
	for _, s := range sites {
		s.Stacks = shareOut(s.Time, stacks[s.Site])
	}
	return sites
}

// shareOut scales the stacks so that they add up to total, to the nanosecond.
func shareOut(total time.Duration, stacks []Stack) []Stack {
	var sampled float64
	for _, s := range stacks {
		sampled += float64(s.Time)
	}
	if sampled == 0 {
		return []Stack{{Time: total}}
	}
	slices.SortStableFunc(stacks, func(a, b Stack) int { return cmp.Compare(b.Time, a.Time) })
	rest := total
	for i := range stacks {
		stacks[i].Time = time.Duration(float64(total) * float64(stacks[i].Time) / sampled)
		rest -= stacks[i].Time
	}
	stacks[0].Time += rest
	return stacks
}
