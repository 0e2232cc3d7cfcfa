// Package aggregate sorts profiles into runs and phases, and adds them up to
// matrices and totals. It only computes: its sub-packages render.
package aggregate

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"gomon/monitor/prof"
)

// Profile is a rank's profile and the file that it came from.
type Profile struct {
	*prof.Profile
	File string
	Live bool // read from the counters of a rank that still runs
	// Changed is when File last changed, if the file is not there to ask.
	Changed time.Time
}

// Loader reads profiles from the paths that a user gives.
type Loader struct {
	Stdin io.Reader // what the path "-" reads
	Warn  func(format string, args ...any)
	// Lenient skips damaged lines and files, with a warning for each.
	Lenient bool
	// Dialect is that of those of Open MPI's files that do not show theirs.
	Dialect  prof.Dialect
	Progress Progress // may be nil
	// KeepExtensions is for profiles that are to be written again. Otherwise their
	// [prof.Extensions] are dropped, as they take room and add to no sum.
	KeepExtensions bool
	// Stored hands over the profiles of the path "@name". If nil, that is a file.
	Stored func(name string, each func(Profile)) error
}

// Load returns the runs found at paths, oldest first. Unless the loader is lenient,
// one damaged file fails the whole load, since a sum without it would be wrong.
func (l Loader) Load(paths []string) ([]*Run, error) {
	profiles, err := l.Profiles(paths)
	if err != nil {
		return nil, err
	}
	return l.Runs(profiles)
}

func (l Loader) readPaths(paths []string) ([]Profile, error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	return l.read(files)
}

// Runs sorts profiles that are already in memory into runs, oldest first.
func (l Loader) Runs(profiles []Profile) ([]*Run, error) {
	var ours, ompi []Profile
	for _, p := range profiles {
		if p.Version == 0 {
			ompi = append(ompi, p)
		} else {
			ours = append(ours, p)
		}
	}
	runs := append(gomonRuns(ours), ompiRuns(ompi)...)
	slices.SortStableFunc(runs, func(a, b *Run) int { return a.Start.Compare(b.Start) })
	for _, run := range runs {
		if err := run.complete(l.Warn); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// pool keeps one copy of what the files of a run repeat. Equal groups come out
// as the same slice, so a matrix can tell them by address.
type pool struct {
	sync.Mutex
	keepExtensions bool
	groups         map[string]prof.Group
	texts          map[string]string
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
	s.Lock()
	defer s.Unlock()
	for _, text := range []*string{&p.Run.Job, &p.Run.Host, &p.Run.Command, &p.Run.Library, &p.Phase.Prefix} {
		*text = canonical(s.texts, *text, *text)
	}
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
func canonical[V any](values map[string]V, key string, value V) V {
	if first, found := values[key]; found {
		return first
	}
	values[key] = value
	return value
}

// groupBy partitions items by key, in order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, found := index[k]
		if !found {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// Abridge lists the first few names and counts the rest.
func Abridge(names []string) string {
	const shown = 4
	if len(names) <= shown {
		return cmp.Or(strings.Join(names, ", "), "nothing")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-shown+1)
}
