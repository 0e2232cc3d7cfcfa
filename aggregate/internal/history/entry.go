package history

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gomon/aggregate"
	"gomon/aggregate/load"
	"gomon/monitor/prof"
)

// Limits on what labels a run, since every command reads all labels.
const (
	maxName = 255 // bytes in a name, or in the key of a tag
	maxTag  = 4096
	maxTags = 256
)

// Entry describes what is stored under a name. If that is several runs, it
// describes the newest.
type Entry struct {
	ID          uint64            `json:"id"`
	Name        string            `json:"name"`
	Tags        map[string]string `json:"tags"`
	Added       time.Time         `json:"added"`
	Start       time.Time         `json:"start,omitzero"`
	Seconds     float64           `json:"seconds,omitzero"`
	Origin      string            `json:"origin"`
	Ranks       int               `json:"ranks"`
	Phases      int               `json:"phases"`
	Job         string            `json:"job"`
	Command     string            `json:"command"`
	Library     string            `json:"library"`
	Flags       []string          `json:"flags"`
	Traffic     map[string]Volume `json:"traffic"`        // by kind and view; one that is unknown is absent
	Time        *Time             `json:"time,omitempty"` // nil if unknown
	Runs        int               `json:"runs"`
	Profiles    int               `json:"profiles"`
	StoredBytes int               `json:"stored_bytes"`
	Checksum    uint32            `json:"checksum"`

	Measures []aggregate.MeasureSum `json:"measures,omitempty"` // one that is unknown is absent
}

// Volume is traffic summed over all pairs, which can pass 64 bits.
type Volume struct {
	Bytes *big.Int `json:"bytes"`
	Msgs  *big.Int `json:"msgs"`
}

// Time is summed over the ranks, in seconds.
type Time struct {
	Wall   float64            `json:"wall"`
	MPI    float64            `json:"mpi"`
	Margin float64            `json:"mpi_margin"` // how far MPI may be off
	Waits  map[string]float64 `json:"waits"`      // by kind and for the app view, summed over the ranks waited for
}

func timeOf(total *aggregate.Phase) *Time {
	if !total.Timed() {
		return nil
	}
	spent := total.Spent()
	t := &Time{Wall: spent.Wall / 1e9, MPI: spent.MPI / 1e9, Margin: spent.Margin / 1e9, Waits: map[string]float64{}}
	for kind, waits := range total.WaitTotals() {
		if kind := prof.Kind(kind); aggregate.App.Kinds().Has(kind) {
			t.Waits[kind.String()] = waits.Waited.Seconds()
			t.Waits[aggregate.ViewNames[aggregate.App]] += waits.Waited.Seconds()
		}
	}
	return t
}

// waited adds up the waits of some kinds, or of a view. It returns nil unless all are known.
func (t *Time) waited(names []string) *float64 {
	if t == nil {
		return nil
	}
	var sum float64
	for _, name := range names {
		seconds, known := t.Waits[name]
		if !known {
			return nil
		}
		sum += seconds
	}
	return &sum
}

// Check reports a name or tag that cannot be stored.
func (e Entry) Check() error {
	unprintable := func(r rune) bool { return !strconv.IsPrint(r) || r == utf8.RuneError }
	switch {
	case len(e.Name) > maxName:
		return fmt.Errorf("the name has %d bytes, and the limit is %d", len(e.Name), maxName)
	case strings.ContainsFunc(e.Name, unprintable), strings.HasPrefix(e.Name, load.StoredMark):
		return fmt.Errorf("the name %q must be printable, and not start with %s", e.Name, load.StoredMark)
	case len(e.Tags) > maxTags:
		return fmt.Errorf("there are %d tags, and the limit is %d", len(e.Tags), maxTags)
	}
	for key, value := range e.Tags {
		if len(key) > maxName || len(value) > maxTag || !utf8.ValidString(key) || !utf8.ValidString(value) {
			return fmt.Errorf("the tag %.40q must be UTF-8, with a key of up to %d bytes and a value of up to %d", key, maxName, maxTag)
		}
	}
	return nil
}

// Describe fills in what the runs, oldest first, tell of themselves.
func (e *Entry) Describe(runs []*aggregate.Run) {
	run := runs[len(runs)-1]
	total, info := run.Total(), run.Info()
	e.Runs, e.Ranks, e.Phases, e.Flags = len(runs), run.Size, len(run.Phases), total.Labels()
	e.Start, e.Seconds = run.Start.UTC(), total.Duration.Seconds()
	e.Job, e.Command, e.Library = info.Job, info.Command, aggregate.LibraryName(info.Library)
	if e.Origin = "gomon"; run.Origin != aggregate.Gomon {
		e.Origin = "openmpi"
	}
	e.Traffic, e.Time, e.Measures = map[string]Volume{}, timeOf(total), total.Measures()
	for kind, t := range total.Stats().Kinds {
		if kind := prof.Kind(kind); total.Observed.Has(kind) {
			e.Traffic[kind.String()] = Volume{t.Bytes.Big(), t.Msgs.Big()}
		}
	}
	for view, name := range aggregate.ViewNames {
		kinds := run.Origin.Kinds(aggregate.View(view))
		if sum, known := e.Sum(aggregate.KindNames(kinds)); known {
			e.Traffic[name] = sum
		}
	}
}

// Sum adds up kinds of traffic, or gives a view, if all are known.
func (e Entry) Sum(names []string) (sum Volume, known bool) {
	sum = Volume{new(big.Int), new(big.Int)}
	for _, name := range names {
		v := e.Traffic[name]
		if v.Bytes == nil || v.Msgs == nil {
			return Volume{}, false
		}
		sum.Bytes.Add(sum.Bytes, v.Bytes)
		sum.Msgs.Add(sum.Msgs, v.Msgs)
	}
	return sum, true
}

// Intake holds the runs that are about to be stored.
type Intake struct {
	Runs   []*aggregate.Run
	intact map[*prof.Profile]*prof.Profile // as it was read, each profile from which the loader takes rows
}

// Load reads paths as the loader does, but remembers the rows that it leaves out
// of runs: Open MPI's C rows from a rank to itself. It keeps what later releases
// added to the profiles.
func Load(loader load.Loader, paths []string) (*Intake, error) {
	loader.KeepExtensions = true
	profiles, err := loader.Profiles(paths)
	if err != nil {
		return nil, err
	}
	in := &Intake{intact: map[*prof.Profile]*prof.Profile{}}
	for _, p := range profiles {
		if slices.ContainsFunc(p.Flows, func(f prof.Flow) bool { return f.Kind == prof.Coll && f.Peer == p.Rank }) {
			intact := *p.Profile
			intact.Flows = slices.Clone(p.Flows)
			in.intact[p.Profile] = &intact
		}
	}
	in.Runs, err = loader.Runs(profiles)
	return in, err
}

// Profiles returns the profiles of in.Runs, as they were read.
func (in *Intake) Profiles() []aggregate.Profile {
	var profiles []aggregate.Profile
	for _, run := range in.Runs {
		for _, phase := range run.All() {
			for _, p := range phase.Profiles {
				p.Profile = cmp.Or(in.intact[p.Profile], p.Profile)
				profiles = append(profiles, p)
			}
		}
	}
	return profiles
}
