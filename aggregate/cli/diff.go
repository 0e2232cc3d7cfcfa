package cli

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/diff"
	"gomon/aggregate/internal/view/diffview"
	"gomon/aggregate/internal/view/export"
)

var diffOperands = operands{"A B", "name two runs: the baseline, and the one to compare with it",
	`A is the baseline and B the run to compare with it. Each is a file, a folder, a prefix,
- for standard input, or @NAME from the history.

--fail-above exits with 1 if the bytes or messages of any kind rose by more than that in
any phase or communicator, and --fail-above-time if the time in MPI did. Both exit with
2 if the runs do not tell.`}

const diffExamples = `
  monagg diff before after                      faster or slower, why, and what changed
  monagg diff --phase solve before after        the same, for one phase
  monagg diff --fail-above 5% @baseline prof    a regression gate for CI
  monagg diff --fail-above-time 20% a b         the same, on the time in MPI
  monagg diff --format markdown before after    for a pull request
  monagg diff --format json before after        for scripts
`

const exitGateFailed exitStatus = 1

// limitFlag is a percentage, which is nil until it is given.
type limitFlag struct{ limit **big.Rat }

func (l limitFlag) String() string { return "" }
func (l limitFlag) Type() string   { return "P%" }

func (l limitFlag) Set(text string) (err error) {
	*l.limit, err = diff.ParseLimit(text)
	return err
}

func setupDiff(flags *pflag.FlagSet) func(*App, []string) error {
	s := newSelection(flags)
	metric := flags.Lookup("metric")
	metric.Value, metric.DefValue = choice[aggregate.Metric]{&s.metric, aggregate.MetricNames[:aggregate.Avg]}, ""
	metric.Usage = "order the lists by this, and gate only this instead of both"
	flags.Lookup("run").Usage = "among several runs, the `RUN` with this number or job id; 1,2 for A and B"
	var gate diff.Gate
	var style diffview.Style
	var format int
	flags.Var(limitFlag{&gate.Limit}, "fail-above", "exit with 1 if traffic rose by more than this, such as 5%")
	flags.Var(limitFlag{&gate.TimeLimit}, "fail-above-time", "exit with 1 if the time in MPI rose by more than this")
	flags.BoolVar(&gate.AllowDoubts, "allow-partial", false, "let the gate judge runs that are incomplete or not measured alike")
	flags.Var(choice[int]{&format, []string{"table", "json", "markdown"}}, "format", "output `FORMAT`: table, json or markdown")
	flags.BoolVar(&style.Details, "details", false, "show the lists of each phase that changed")
	flags.IntVar(&style.Top, "top", 10, "show `N` rows of each list")
	resolver := binariesFlag(flags)

	return func(a *App, paths []string) error {
		gated := gate.Limit != nil || gate.TimeLimit != nil
		switch {
		case len(paths) != 2:
			return fmt.Errorf("diff takes two paths, not %d; a folder or prefix stands for all files of a run", len(paths))
		case paths[0] == "-" && paths[1] == "-":
			return errors.New("only one of the runs can come from standard input")
		case style.Top < 1:
			return errors.New("--top must be at least 1")
		case gate.AllowDoubts && !gated:
			return errors.New("--allow-partial goes with --fail-above or --fail-above-time")
		}
		report, err := a.compare(s, paths, locatorOf(resolver(a)))
		if err != nil {
			return err
		}
		if flags.Changed("metric") {
			gate.Metrics = []aggregate.Metric{s.metric}
		}
		if gated {
			report.Judge(gate)
		}
		switch format {
		case asTable:
			err = a.print(diffview.Text(report, style))
		case asJSON:
			err = export.JSON(a.Stdout, report, "")
		default:
			err = a.print(diffview.Markdown(report, style))
		}
		switch {
		case err != nil || report.Gate == nil || report.Gate.Result == diff.Pass:
			return err
		case report.Gate.Result == diff.Fail:
			a.say("the gate failed: %s", report.Gate)
			return exitGateFailed
		}
		return fmt.Errorf("the gate is inconclusive: %s", report.Gate)
	}
}

// compare loads the two runs, and passes on all that qualifies their comparison.
func (a *App) compare(s *selection, paths []string, locator aggregate.Locator) (*diff.Report, error) {
	keyA, keyB, apart := strings.Cut(s.run, ",")
	if !apart {
		keyB = keyA
	}
	var sides [2]diff.Side
	var doubts []string
	for i, key := range []string{keyA, keyB} {
		s.run = key
		runs, err := s.load(a, paths[i:i+1])
		if err != nil {
			return nil, err
		}
		run, err := findRun(runs, s.run)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", paths[i], err)
		}
		if s.run == "" && len(runs) > 1 {
			doubts = append(doubts, fmt.Sprintf("%s holds %d runs, and only the newest is compared; --run chooses", paths[i], len(runs)))
		}
		sides[i] = diff.Side{Path: paths[i], Run: run}
	}
	report, err := diff.Compare(sides[0], sides[1], diff.Options{
		View: s.query.View, Kinds: s.query.Kinds, Phase: s.phase, Comm: s.comm, Order: s.metric, Locator: locator})
	if err != nil {
		return nil, err
	}
	report.Doubts = append(report.Doubts, doubts...)
	if report.SameRun {
		a.warn("%s", diff.SameRunWarning)
	}
	for _, note := range report.Notes {
		a.say("note: %s", note)
	}
	for _, doubt := range report.Doubts {
		a.warn("%s", doubt)
	}
	return report, nil
}
