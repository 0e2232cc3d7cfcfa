package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/waits"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/summary"
	"gomon/monitor/prof"
)

// selection holds the flags that say which traffic is meant.
type selection struct {
	flags            *pflag.FlagSet
	reading          *reading
	query            aggregate.Query
	metric           aggregate.Metric
	run, phase, comm string
	noted            []string // so that several runs do not repeat a note
}

const (
	viewHelp  = "app is p2p + rma + coll; wire is p2p + rma + internal"
	phaseHelp = "the `PHASE` with this number, name or prefix; N-M for a sum; all for the total"
	runHelp   = "among several runs or in a spool, the `RUN` with this number or job id"
)

// trafficMetrics are for the commands that know nothing of time.
var trafficMetrics = aggregate.MetricNames[:aggregate.Wait]

const metricHelp = "avg is bytes per message, and wait the time that a rank waited for another"

// newTimedSelection also offers the metric wait.
func newTimedSelection(flags *pflag.FlagSet) *selection {
	s := newSelection(flags)
	metric := flags.Lookup("metric")
	metric.Value, metric.Usage = choice[aggregate.Metric]{&s.metric, aggregate.MetricNames}, "what a cell shows; "+metricHelp
	return s
}

func newSelection(flags *pflag.FlagSet) *selection {
	s := &selection{flags: flags}
	flags.Var(choice[aggregate.View]{&s.query.View, aggregate.ViewNames}, "view", viewHelp)
	flags.Var(kindsFlag{&s.query.Kinds}, "kind", "only these, joined by commas: p2p, rma, coll, internal")
	flags.Var(choice[aggregate.Metric]{&s.metric, trafficMetrics}, "metric", "what a cell shows; avg is bytes per message")
	flags.StringVar(&s.phase, "phase", "", phaseHelp)
	flags.StringVar(&s.comm, "comm", "", "only the communicator with this `NAME` or id, such as world")
	flags.StringVar(&s.run, "run", "", runHelp)
	s.reading = newReading(flags)
	return s
}

// load checks the flags against each other, and then reads the profiles.
func (s *selection) load(a *App, paths []string) ([]*aggregate.Run, error) {
	kinds := s.query.Kinds
	if outside := kinds &^ s.query.View.Kinds(); outside != 0 && s.flags.Changed("view") {
		return nil, fmt.Errorf("--view %s has no %s traffic: leave out --view", aggregate.ViewNames[s.query.View], outside)
	}
	if kinds.Has(prof.Coll) && kinds.Has(prof.Internal) {
		a.warn("coll and internal both describe the collectives, so together they count them twice")
	}
	paths, key, err := a.inSpool(paths, s.run)
	if err != nil {
		return nil, err
	}
	s.run = key
	runs, err := s.reading.loader(a).Load(paths)
	if len(runs) > 1 && s.run == "" {
		a.warn("the files come from %d runs, which are not merged", len(runs))
		a.listRuns(runs)
	}
	return runs, hintAtSpool(paths, err)
}

// loadRun reads the profiles, and returns the run that was asked for, or the newest.
func (s *selection) loadRun(a *App, paths []string) (*aggregate.Run, error) {
	runs, err := s.load(a, paths)
	if err != nil {
		return nil, err
	}
	return s.oneRun(a, runs)
}

// oneMatrix returns the matrix of one phase of one run; by default, the total of the newest.
func (s *selection) oneMatrix(a *App, paths []string) (*aggregate.Matrix, error) {
	run, err := s.loadRun(a, paths)
	if err != nil {
		return nil, err
	}
	phase, err := run.Phase(cmp.Or(s.phase, "all"))
	if err != nil {
		return nil, err
	}
	if s.phase == "" && len(run.All()) > 1 {
		a.say("using %s; --phase chooses one phase", phase.Title())
	}
	query, err := s.enter(a, run)
	if err != nil {
		return nil, err
	}
	return a.matrixOf(phase, s.metric, query, 0)
}

func (a *App) listRuns(runs []*aggregate.Run) {
	for i, run := range runs {
		a.say("  run %d: %s: %s", i+1, summary.Describe(run), run.Files())
	}
}

// oneRun returns the run that was asked for, or the newest.
func (s *selection) oneRun(a *App, runs []*aggregate.Run) (*aggregate.Run, error) {
	if s.run == "" && len(runs) > 1 {
		a.say("using run %d, the newest; --run chooses another", len(runs))
	}
	return findRun(runs, s.run)
}

// findRun returns the run with the given number, job id or start of one. Without a key, it returns the newest.
func findRun(runs []*aggregate.Run, key string) (*aggregate.Run, error) {
	if key == "" {
		return runs[len(runs)-1], nil
	}
	if n, err := strconv.Atoi(key); err == nil && n >= 1 && n <= len(runs) {
		return runs[n-1], nil
	}
	jobs := make([]string, len(runs))
	for i, run := range runs {
		jobs[i] = run.Info().Job
	}
	job, err := aggregate.Complete(key, jobs)
	if err != nil {
		return nil, fmt.Errorf("--run %w", err)
	}
	if i := slices.Index(jobs, job); i >= 0 && !slices.Contains(jobs[i+1:], job) {
		return runs[i], nil
	}
	return nil, fmt.Errorf("--run %q is neither a number from 1 to %d nor the job id of just one run", key, len(runs))
}

// enter prints the run's notes, and returns the query as it applies to the run.
func (s *selection) enter(a *App, run *aggregate.Run) (query aggregate.Query, err error) {
	query = s.query
	if s.comm != "" {
		comm, err := aggregate.CompleteComm(s.comm, run)
		if err != nil {
			return query, err
		}
		if query.Comms, err = run.Comms(comm); err != nil {
			return query, err
		}
	}
	if len(query.Comms) > 1 {
		ids := make([]string, len(query.Comms))
		for i, id := range query.Comms {
			ids[i] = id.String()
		}
		a.say("%d communicators are named %q and are added up; their ids are %s", len(ids), s.comm, units.Abridge(ids))
	}
	for _, note := range run.Notes() {
		if !slices.Contains(s.noted, note) {
			s.noted = append(s.noted, note)
			a.say("note: %s", note)
		}
	}
	return query, nil
}

func (a *App) warnOf(phase *aggregate.Phase) { a.warnOfKinds(phase, phase.Observed) }

func (a *App) warnOfKinds(phase *aggregate.Phase, kinds prof.Kinds) {
	for _, warning := range phase.WarningsFor(kinds) {
		a.warn("%s", warning)
	}
}

// warnIfUnfinished is for commands that show a run's phases and not its total.
func (a *App) warnIfUnfinished(run *aggregate.Run) {
	if warning := run.Unfinished(); warning != "" {
		a.warn("%s", warning)
	}
}

// matrixOf computes a matrix, and warns of what the phase lacks in the matrix's kinds, or in those shown beside it.
func (a *App) matrixOf(phase *aggregate.Phase, metric aggregate.Metric, query aggregate.Query, beside prof.Kinds) (*aggregate.Matrix, error) {
	m, err := waits.MatrixFor(phase, metric, query)
	if err != nil {
		return nil, err
	}
	a.warnOfKinds(phase, m.Query.Kinds|beside)
	if m.UnknownPeer > 0 {
		a.say("the matrix of %s leaves out %s of waiting that cannot be attributed to a rank", phase.Title(), m.UnknownPeer)
	}
	if m.Waits && !m.Foreign.IsZero() {
		a.warn("the matrix of %s leaves out %s of waiting for processes of other MPI worlds", phase.Title(), m.Foreign.Waited)
	} else if !m.Foreign.IsZero() {
		a.warn("the matrix of %s leaves out %s bytes in %s messages with processes of other MPI worlds",
			phase.Title(), m.Foreign.Bytes, m.Foreign.Msgs)
	}
	return m, nil
}
