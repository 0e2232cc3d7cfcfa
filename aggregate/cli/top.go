package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/summary"
	"gomon/aggregate/internal/watch"
	"gomon/aggregate/load"
	"gomon/monitor/jobfile"
)

const topExamples = `
  monagg top                                   the jobs that write to prof, until they end or Ctrl-C
  monagg top --interval 10s prof > top.log     a snapshot every ten seconds
  monagg top --count 1 prof                    one look
`

const shortestInterval = 10 * time.Millisecond

type topCommand struct {
	watcher  watch.Watcher
	style    summary.Style
	interval time.Duration
	count    int
}

func setupTop(flags *pflag.FlagSet) func(*App, []string) error {
	c := &topCommand{interval: time.Second}
	flags.Var(timeFlag{&c.interval}, "interval", "`TIME` between snapshots, such as 500ms or 10s")
	flags.IntVar(&c.count, "count", 0, "stop after `N` snapshots, even if the jobs still run")
	flags.Var(choice[aggregate.View]{&c.watcher.Query.View, aggregate.ViewNames}, "view", viewHelp)
	flags.Var(choice[aggregate.Metric]{&c.style.Metric, trafficMetrics}, "metric", "what ranks the pairs and colours the heat map")
	flags.IntVar(&c.style.Top, "top", 16, "list up to `N` ranks and pairs")
	return c.execute
}

func (c *topCommand) execute(a *App, dirs []string) error {
	switch {
	case c.interval < shortestInterval:
		return fmt.Errorf("--interval must be at least %v", shortestInterval)
	case c.count < 0:
		return errors.New("--count must not be negative")
	case c.style.Top < 1:
		return errors.New("--top must be at least 1")
	}
	for _, dir := range dirs {
		if _, err := os.Stat(dir); err != nil {
			return err
		}
	}
	if len(dirs) > 0 && !slices.ContainsFunc(dirs, func(dir string) bool { return !jobfile.Is(dir) }) {
		return fmt.Errorf("%[1]s is a job file, and top follows the folder of a running job: monagg summary %[1]s shows what it holds", dirs[0])
	}
	for shown, watching := 0, false; ; shown++ {
		places := orDefaultFolders(dirs) // a job that starts later makes its folder
		files, errs := load.Current(places)
		now := time.Now()
		jobs, err := c.watcher.LookAt(files, now)
		if err != nil {
			return err
		}
		if watching && !slices.ContainsFunc(files, func(p aggregate.Profile) bool { return p.Live }) {
			a.say("no rank runs here any more")
			return nil
		}
		watching = len(jobs) > 0
		if shown > 0 { // the first look has nothing to compare with
			if err := a.print(c.frame(a, jobs, places, errs, now)); err != nil || shown == c.count {
				return err
			}
		}
		time.Sleep(c.interval)
	}
}

// frame redraws a terminal in place. It changes no mode, so Ctrl-C needs no cleanup.
func (c *topCommand) frame(a *App, jobs []*watch.Job, places []string, errs []error, now time.Time) string {
	screen, interactive := screenOf(a.Stdout)
	var notes string
	if len(jobs) == 0 {
		notes = "No running rank in " + units.Printable(placesText(places)) + "\n"
	}
	if len(errs) > 0 {
		notes += fmt.Sprintf("Unreadable (%d): %s\n", len(errs), units.Printable(errs[0].Error()))
	}
	share := screen
	if interactive { // a blank line follows each job, and the last line holds the cursor
		share.Height = (screen.Height-strings.Count(notes, "\n"))/max(1, len(jobs)) - 1
	}
	text := notes
	for _, job := range jobs {
		text += c.style.Live(job, share) + "\n"
	}
	if !interactive {
		return "== " + now.Format(time.DateTime) + " ==\n" + text
	}
	const home, clearLine, clearRest = "\x1b[H", "\x1b[2K", "\x1b[J"
	lines := slices.Collect(strings.Lines(text))
	return home + clearLine + strings.Join(lines[:min(len(lines), screen.Height-1)], clearLine) + clearRest
}
