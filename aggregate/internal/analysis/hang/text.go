package hang

import (
	"fmt"
	"math"
	"strings"
	"time"

	"gomon/aggregate/internal/units"
)

const (
	maxCauses = 3
	maxGroups = 12
)

// Headline gives the verdict, the suspects and the causes, in a few lines.
func (r *Report) Headline() string {
	var b strings.Builder
	line := func(label, text string) { fmt.Fprintf(&b, "%-8s %s\n", label, units.Printable(text)) }
	line("Verdict", r.verdictText())
	if len(r.Suspects) > 0 {
		line("Suspects", list(r.Suspects))
	}
	for _, c := range r.Causes[:min(len(r.Causes), maxCauses)] {
		if c.Cases > 1 {
			c.Text += fmt.Sprintf(" (and %d more like it)", c.Cases-1)
		}
		line("Cause", strings.ReplaceAll(c.Kind, "-", " ")+": "+c.Text)
	}
	return b.String()
}

func (r *Report) verdictText() string {
	text := string(r.Verdict)
	if !r.Live && r.Verdict != Finished {
		text += " when it ended"
	}
	switch {
	case r.Verdict == Deadlocked:
		return text + ": " + list(r.stuck) + " cannot go on"
	case r.Verdict == Stalled && r.Idle < math.MaxInt64:
		return text + ": no progress in MPI for " + span(r.Idle) + ", but no deadlock is proven"
	case r.Verdict == Slow:
		return text + ": some ranks make progress, and others wait"
	}
	return text
}

// Text is the headline and a line for each group, in at most 19 lines.
func (r *Report) Text() string {
	var b strings.Builder
	b.WriteString(r.Headline() + "\n")
	shown, width := r.Groups[:min(len(r.Groups), maxGroups)], 0
	for _, g := range shown {
		width = max(width, len(list(g.Ranks)))
	}
	for _, g := range shown {
		mark := " "
		if g.Suspect {
			mark = "*"
		}
		fmt.Fprintf(&b, "%s %-*s  %s\n", mark, width, list(g.Ranks), units.Printable(g.text()))
	}
	if rest := r.Groups[len(shown):]; len(rest) > 0 {
		ranks := 0
		for _, g := range rest {
			ranks += len(g.Ranks)
		}
		fmt.Fprintf(&b, "  and %s in %s; --format json lists all\n", units.Counted(ranks, "more rank"), units.Counted(len(rest), "group"))
	}
	return b.String()
}

var stateWords = map[State]struct{ alone, beforeCall string }{
	waiting:   {"waiting", "in"},
	polling:   {"polling", "polling with"},
	outside:   {"outside MPI", "outside MPI after"},
	active:    {"making calls", ""},
	stopped:   {"stopped", "stopped, last call"},
	diskSleep: {"in disk sleep", "in disk sleep, last call"},
	dead:      {"dead", "dead, last call"},
	finished:  {"finished", "in"},
	silent:    {"silent", "silent, last seen at"},
	unknown:   {"state unknown", ""},
}

func (g *Group) text() string {
	text := stateWords[g.State].alone
	if g.Call != "" {
		text = stateWords[g.State].beforeCall + " " + g.Call + " at " + g.Site
	}
	if g.Awaits != "" {
		text += ", " + awaitText(g.await, g.Peer, g.Comm)
	}
	if g.More > 0 {
		text += fmt.Sprintf(", and %d more", g.More)
	}
	if g.Seconds != nil {
		text += ", for " + span(time.Duration(*g.Seconds*float64(time.Second)))
	}
	return text
}
