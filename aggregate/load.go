// Package aggregate sorts profiles into runs and phases, and adds them up to
// matrices and totals. It only computes: its sub-packages render.
package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gomon/monitor/counters"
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
	// Stored hands over the profiles of the path "@name". If nil, that is a file.
	Stored func(name string, each func(Profile)) error
}

// Load returns the runs found at paths, oldest first. One damaged file fails the
// whole load, since a sum without it would be wrong.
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

// maxErrors is how many damaged files one load names.
const maxErrors = 10

func (l Loader) read(files []string) ([]Profile, error) {
	results := make([]struct {
		profiles []*prof.Profile
		live     bool
		err      error
	}, len(files))
	shared := pool{groups: map[string]prof.Group{}, texts: map[string]string{}}
	var readers errgroup.Group
	readers.SetLimit(4 * runtime.GOMAXPROCS(0)) // network file systems keep readers waiting
	for i, file := range files {
		readers.Go(func() error {
			result := &results[i]
			result.profiles, result.live, result.err = l.readOne(file)
			for _, p := range result.profiles {
				shared.intern(p)
			}
			return nil
		})
	}
	_ = readers.Wait() // the errors are in results, in the order of the files

	var profiles []Profile
	var strays []string
	var errs []error
	for i, result := range results {
		file := files[i]
		if file == stdinPath {
			file = stdinName
		}
		if errors.Is(result.err, prof.ErrNoProfile) && !strings.HasSuffix(file, extension) {
			strays = append(strays, file) // a shell glob also catches what lies beside the profiles
		} else if result.err != nil {
			errs = append(errs, result.err)
		}
		for _, p := range result.profiles {
			profiles = append(profiles, Profile{Profile: p, File: file, Live: result.live})
		}
	}
	switch {
	case len(errs) > maxErrors:
		return nil, errors.Join(append(errs[:maxErrors], fmt.Errorf("%d more files cannot be read", len(errs)-maxErrors))...)
	case len(errs) > 0:
		return nil, errors.Join(errs...)
	case len(profiles) == 0:
		return nil, fmt.Errorf("no profile in %s", Abridge(strays))
	case len(strays) > 0:
		l.Warn("skipped, as there is no profile in it: %s", Abridge(strays))
	}
	return profiles, nil
}

func (l Loader) readOne(file string) (profiles []*prof.Profile, live bool, err error) {
	switch {
	case file == stdinPath:
		profiles, err = prof.Read(l.Stdin, stdinName)
	case isCounters(file):
		var f *counters.File
		if f, err = counters.ReadFile(file); err == nil {
			return []*prof.Profile{f.Profile}, f.Live, nil
		} else if errors.Is(err, os.ErrNotExist) { // its rank has just finished, and will show as missing
			err = prof.ErrNoProfile
		}
	default:
		profiles, err = prof.ReadFile(file)
	}
	return profiles, false, err
}

// pool keeps one copy of what the files of a run repeat. Equal groups come out
// as the same slice, so a matrix can tell them by address.
type pool struct {
	sync.Mutex
	groups map[string]prof.Group
	texts  map[string]string
}

func (s *pool) intern(p *prof.Profile) {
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
