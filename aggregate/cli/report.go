package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/waits"
	"gomon/aggregate/internal/source"
	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/internal/view/report"
)

const reportExamples = `
  monagg report -o report.html prof                every phase, in one page that needs no network
  monagg report --phase 10-50 -o late.html prof    only these phases
  monagg report --view wire --metric msgs prof     report.html, which opens with these choices
`

type reportCommand struct {
	*selection
	path    string
	sources func(*App) *source.Resolver
}

func setupReport(flags *pflag.FlagSet) func(*App, []string) error {
	c := &reportCommand{}
	flags.StringVarP(&c.path, "output", "o", "report.html", "write the page to `FILE`, or with - to standard output")
	c.selection = newTimedSelection(flags)
	c.sources = binariesFlag(flags)
	return c.execute
}

func (c *reportCommand) execute(a *App, paths []string) error {
	if err := c.checkPath(); err != nil {
		return err
	}
	run, err := c.loadRun(a, paths)
	if err != nil {
		return err
	}
	options, err := c.options(a, run)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error {
		shortened, err := report.Write(w, run, options)
		for _, note := range shortened {
			a.say("note: %s", note)
		}
		return err
	}
	if c.path == "-" {
		return write(a.Stdout)
	}
	if err := export.WriteFile(c.path, write); err != nil {
		return err
	}
	a.say("wrote %s", c.path)
	return nil
}

// checkPath refuses, before the profiles are read, a path that cannot or must
// not be replaced. "-o prof/*" would otherwise cost the first profile.
func (c *reportCommand) checkPath() error {
	info, err := os.Stat(c.path)
	switch ext := filepath.Ext(c.path); {
	case c.path == "-":
		return nil
	case ext == ".prof" || ext == ".counters":
		return fmt.Errorf("-o %s names a profile: give the page a name such as report.html", c.path)
	case err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isPage(c.path): // such as an archive of profiles, or a job's log
		return fmt.Errorf("-o %s would replace a file that is not a page: remove it, or give a name such as report.html", c.path)
	}
	return checkOutput(c.path, "report.html")
}

func isPage(path string) bool {
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".html" || ext == ".htm" {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	_, err = fmt.Fscanf(file, "<!DOCTYPE html>")
	return err == nil
}

func (c *reportCommand) options(a *App, run *aggregate.Run) (o report.Options, err error) {
	o = report.Options{Phases: run.Phases, Total: run.Total(), Metric: c.metric, Locator: locatorOf(c.sources(a))}
	if c.phase != "" {
		if o.Total, err = run.Phase(c.phase); err != nil {
			return o, err
		}
		o.Phases = slices.DeleteFunc(slices.Clone(run.Phases), func(p *aggregate.Phase) bool {
			return c.phase == "all" || !slices.Contains(o.Total.Parts, p.Index)
		})
	}
	if o.Query, err = c.enter(a, run); err != nil {
		return o, err
	}
	if _, err := o.Total.KindsFor(o.Query); err != nil && (c.flags.Changed("view") || c.flags.Changed("kind")) {
		return o, err
	}
	if c.metric == aggregate.Wait {
		if _, err := waits.MatrixFor(o.Total, c.metric, o.Query); err != nil {
			return o, err
		}
	}
	a.warnOf(o.Total)
	if o.Total.Whole && len(o.Phases) > 0 {
		a.warnOf(aggregate.Sum(o.Phases))
	}
	return o, nil
}
