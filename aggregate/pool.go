package aggregate

import (
	"slices"
	"sync"
	"sync/atomic"

	"gomon/monitor/prof"
)

// pool keeps one copy of what the files of a run repeat. Equal groups come out
// as the same slice, so a matrix can tell them by address.
type pool struct {
	sync.Mutex
	keepExtensions bool
	groups         map[string]prof.Group
	texts          map[string]string
	latest         atomic.Pointer[prof.Timing]
}

func (l Loader) newPool() *pool {
	return &pool{keepExtensions: l.KeepExtensions, groups: map[string]prof.Group{}, texts: map[string]string{}}
}

// intern leaves p with no more memory of its own than it needs.
func (s *pool) intern(p *prof.Profile) {
	if !s.keepExtensions {
		p.Extensions = nil
	}
	for i := range p.Comms {
		s.group(&p.Comms[i].Members)
		s.group(&p.Comms[i].Remote)
	}
	if p.Timing != nil {
		s.timing(p.Timing)
	}
	s.Lock()
	defer s.Unlock()
	for _, text := range []*string{&p.Run.Job, &p.Run.Host, &p.Run.Command, &p.Run.Library, &p.Run.SlurmJob, &p.Phase.Prefix} {
		*text = canonical(s.texts, *text, *text)
	}
}

// timing shares objects and frames with the profile before, since ranks mostly run the same code.
func (s *pool) timing(t *prof.Timing) {
	if before := s.latest.Load(); before != nil {
		if slices.Equal(t.Objects, before.Objects) {
			t.Objects = before.Objects
		}
		for i := range min(len(t.Stacks), len(before.Stacks)) {
			if slices.Equal(t.Stacks[i].Frames, before.Stacks[i].Frames) {
				t.Stacks[i].Frames = before.Stacks[i].Frames
			}
		}
	}
	s.latest.Store(t)
}

func (s *pool) group(g *prof.Group) {
	if len(*g) == 0 {
		return
	}
	key := g.String()
	s.Lock()
	defer s.Unlock()
	*g = canonical(s.groups, key, *g)
}

// canonical returns the first value that was offered for key.
func canonical[K comparable, V any](values map[K]V, key K, value V) V {
	if first, found := values[key]; found {
		return first
	}
	values[key] = value
	return value
}
