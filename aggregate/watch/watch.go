package watch

import (
	"cmp"
	"slices"
	"time"

	"gomon/aggregate"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// Job is what the ranks of a run on this host did between two looks.
type Job struct {
	Run     *aggregate.Run
	Matrix  *aggregate.Matrix // of the interval
	Ranks   []Rank
	Time    time.Time // of the second look
	Seconds float64
}

// Rank is the state of one process.
type Rank struct {
	Rank, PID int
	Bytes     uint64        // of all its calls so far
	Recent    prof.Call     // the sum of its calls in the interval, named for the heaviest
	Silent    time.Duration // how long it is known to have counted nothing
	Dead      bool
}

// Watcher remembers the last look at each rank.
type Watcher struct {
	Query aggregate.Query

	time  time.Time
	ranks map[prof.Process]sighting
}

type sighting struct {
	*counters.File
	changed time.Time // the first look that found these counts
}

// Look compares the files with those of the last look, and returns the jobs that
// have a running rank. A rank is left out until it has been seen twice.
func (w *Watcher) Look(files []*counters.File, now time.Time) ([]*Job, error) {
	seconds := now.Sub(w.time).Seconds()
	ranks := map[prof.Process]sighting{}
	var changes []aggregate.Profile
	for _, f := range files {
		if !f.CutShort() { // a snapshot of what is over
			continue
		}
		seen := sighting{f, now}
		if before, found := w.ranks[f.Process()]; found {
			changes = append(changes, aggregate.Profile{Profile: since(before.Profile, f.Profile), File: f.Path, Live: f.Live})
			if !f.Supersedes(before.Profile) {
				seen.changed = before.changed
			}
		}
		ranks[f.Process()] = seen
	}
	w.time, w.ranks = now, ranks

	runs, err := aggregate.Loader{Warn: func(string, ...any) {}}.Runs(changes)
	if err != nil {
		return nil, err
	}
	var jobs []*Job
	for _, run := range runs {
		phase := run.Total()
		if !slices.ContainsFunc(phase.Profiles, func(p aggregate.Profile) bool { return p.Live }) {
			continue
		}
		job := &Job{Run: run, Time: now, Seconds: seconds}
		if job.Matrix, err = phase.Matrix(w.Query); err != nil {
			return nil, err
		}
		for _, p := range phase.Profiles {
			seen := ranks[p.Process()]
			job.Ranks = append(job.Ranks, Rank{p.Rank, p.Run.PID, sum(seen.Calls).Bytes, sum(p.Calls), now.Sub(seen.changed), !p.Live})
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func sum(calls []prof.Call) (total prof.Call) {
	if len(calls) == 0 {
		return total
	}
	total.Function = slices.MaxFunc(calls, func(a, b prof.Call) int {
		return cmp.Or(cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Calls, b.Calls))
	}).Function
	for _, c := range calls {
		total.Calls += c.Calls
		total.Bytes += c.Bytes
	}
	return total
}

// since returns the flows and calls that a rank added, without histograms.
func since(before, now *prof.Profile) *prof.Profile {
	type route struct {
		kind prof.Kind
		dir  prof.Direction
		comm prof.CommID
		peer int
	}
	flows, calls := map[route]prof.Volume{}, map[string]prof.Call{}
	for _, f := range before.Flows {
		flows[route{f.Kind, f.Dir, f.Comm, f.Peer}] = f.Volume
	}
	for _, c := range before.Calls {
		calls[c.Function] = c
	}
	change := *now
	change.Flows, change.Calls = nil, nil
	for _, f := range now.Flows {
		if old := flows[route{f.Kind, f.Dir, f.Comm, f.Peer}]; f.Msgs > old.Msgs {
			f.Volume, f.Sizes = prof.Volume{Bytes: growth(old.Bytes, f.Bytes), Msgs: f.Msgs - old.Msgs}, nil
			change.Flows = append(change.Flows, f)
		}
	}
	for _, c := range now.Calls {
		if old := calls[c.Function]; c.Calls > old.Calls {
			change.Calls = append(change.Calls, prof.Call{Function: c.Function, Calls: c.Calls - old.Calls, Bytes: growth(old.Bytes, c.Bytes)})
		}
	}
	return &change
}

// growth allows for a reading that caught a counter in the middle of a store.
func growth(from, to uint64) uint64 { return to - min(from, to) }
