package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/findings"
	"gomon/aggregate/internal/analysis/waits"
	"gomon/aggregate/internal/view/summary"
	"gomon/monitor/outdir"
)

// pageLines includes the remarks on standard error.
const pageLines = 60

// roomForRemarks leaves a small run the room for all its matrices.
func roomForRemarks(run *aggregate.Run) int {
	if run.Size <= 4 {
		return 4
	}
	return 8
}

// lead returns the header, and the verdict on a phase.
func (c *summaryCommand) lead(a *App, header string, phase *aggregate.Phase) string {
	screen, _ := screenOf(a.Stdout)
	d := findings.Of(phase, findings.Options{Locate: c.style.Sites.Locate})
	verdict := d.Verdict()
	if c.hung { // the header has the cause
		verdict = d.Time()
	}
	return summary.Lead(header, verdict, screen.Width)
}

// page shows one of the runs on one page.
func (c *summaryCommand) page(a *App, runs []*aggregate.Run, chosen int, header string) error {
	defer a.holdRemarks()()
	run := runs[chosen]
	phase, err := run.Phase(cmp.Or(c.phase, "all"))
	if err != nil {
		return err
	}
	query, err := c.enter(a, run)
	if err != nil {
		return err
	}
	cached := phase.Cached()
	go cached.Stats() // each of these walks all of a large run, as the matrix does
	if cached.Timed() {
		go waits.Of(cached)
	}
	m, err := a.matrixOf(cached, c.metric, query, phase.Observed)
	if err != nil {
		return err
	}
	var phases []*aggregate.Phase
	saved := []*aggregate.Phase{phase}
	if c.phase == "" {
		if phases, saved = run.Phases, run.All(); run.Whole != nil && len(phases) > 0 { // once, and not for each of hundreds
			a.warnOf(aggregate.Sum(phases))
		}
	}
	if c.dir != "" {
		if err := c.save(a, saved, query); err != nil {
			return err
		}
	}
	lead, more := c.lead(a, header, m.Phase), moreCommands(len(runs), run)
	screen, _ := screenOf(a.Stdout)
	// The tables may add remarks of their own, on the programs that they read.
	screen.Height = pageLines - strings.Count(lead+more, "\n") - min(len(*a.held)+1, roomForRemarks(run))
	digest, err := c.style.Digest(m, phases, screen)
	if err != nil {
		return err
	}
	if err := a.print(lead + digest); err != nil {
		return err
	}
	a.abridgeRemarks(pageLines - strings.Count(lead+digest+more, "\n"))
	a.releaseRemarks()
	return a.print(more)
}

// moreCommands ends the page.
func moreCommands(runs int, run *aggregate.Run) string {
	details := "all tables of each phase; --phase N is for one"
	if runs > 1 {
		details = fmt.Sprintf("all %d runs in full; --run N is for one", runs)
	}
	text := `
More     monagg findings PATH    all that costs time
         monagg --details PATH   ` + details + `
         monagg report PATH      a page to explore in a browser
`
	if info, err := os.Stat(filepath.Join(filepath.Dir(run.All()[0].Profiles[0].File), outdir.Earlier)); err == nil && info.IsDir() {
		text += "         monagg earlier DIR      the runs that this folder held before\n"
	}
	return text
}

// holdRemarks keeps what the app would say, until that is released or the result is called.
func (a *App) holdRemarks() (release func()) {
	if a.held == nil {
		a.held = new([]string)
	}
	return a.releaseRemarks
}

func (a *App) releaseRemarks() {
	if held := a.held; held != nil {
		a.held = nil
		for _, remark := range *held {
			a.say("%s", remark)
		}
	}
}

// abridgeRemarks leaves at most so many lines, and drops notes before warnings.
func (a *App) abridgeRemarks(room int) {
	remarks := *a.held
	if len(remarks) <= room {
		return
	}
	var warnings, notes []string
	for _, remark := range remarks {
		if strings.HasPrefix(remark, "warning: ") {
			warnings = append(warnings, remark)
		} else {
			notes = append(notes, remark)
		}
	}
	*a.held = slices.Concat(warnings, notes)[:room]
	(*a.held)[room-1] = fmt.Sprintf("and %d more warnings and notes, which --details shows", len(remarks)-room+1)
}
