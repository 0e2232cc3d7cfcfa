package diagnosis

import (
	"fmt"
	"slices"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/findings"
	"gomon/aggregate/units"
)

// Line is a sentence and its topic. It may hold names from the profiles, unescaped.
type Line = findings.Finding

func line(topic, text string) Line { return Line{Topic: topic, Text: text} }

// Verdict says in up to six lines where the time went, the likely cause, its ranks and line, and what to try.
func (d *Diagnosis) Verdict() []Line {
	lines := []Line{line("Time", d.Time())}
	if len(d.Findings) == 0 {
		return append(lines, d.allClear()...)
	}
	lines = append(lines, d.Findings[0].Lines()...)
	var others []string
	for _, f := range d.Findings[1:] {
		if others = append(others, string(f.Kind)); d.Timed {
			others[len(others)-1] += " (" + f.Cost() + ")"
		}
	}
	if others != nil {
		lines = append(lines, line("Also", aggregate.Abridge(others)))
	}
	return lines
}

// Time says where the time went.
func (d *Diagnosis) Time() string {
	switch {
	case !d.Timed:
		return "in MPI is unknown: it was not measured"
	case d.inMPI == 0 && d.margin == 0:
		return duration(d.run) + ", and none was seen in MPI"
	}
	wall := max(d.wall, 1e-9)
	text := fmt.Sprintf("%s, %s in MPI", duration(d.run), units.PercentWithin(d.inMPI/wall, d.margin/wall))
	if len(d.sites) > 0 {
		text += ", longest in " + d.where(d.sites[0].Site)
	}
	return text
}

func (d *Diagnosis) allClear() []Line {
	switch {
	case !d.Timed:
		return []Line{line("Cause", "none that bytes can prove")}
	case d.inMPI < leastShare*d.wall:
		return []Line{line("Cause", "none in MPI: the time goes to the program's own work")}
	}
	lines := []Line{line("Cause", fmt.Sprintf("none found that costs %.0f%% of the run and %g s", 100*leastShare, leastSeconds))}
	// A run that is too short for a finding may be a trial of a longer one.
	if i := slices.IndexFunc(d.sites, func(s site) bool { return s.bytes > 0 && s.manySmall() && s.seconds >= leastShare*d.wall }); i >= 0 {
		lines = append(lines, line("Small calls", d.where(d.sites[i].Site)+" has "+d.rate(d.sites[i])))
	}
	return lines
}

// Cost is the loss in words, or empty if time is unknown.
func (f Finding) Cost() string {
	if f.Seconds == 0 {
		return ""
	}
	return fmt.Sprintf("about %s, %.0f%% of the run", duration(f.Seconds), 100*f.Share)
}

// Lines gives the cause and its cost, the evidence, the line, and what to try.
func (f Finding) Lines() []Line {
	cause := string(f.Kind) + ": " + f.Cause
	if f.Seconds > 0 {
		cause += " (" + f.Cost() + ")"
	}
	lines := []Line{line("Cause", cause), line("Evidence", f.Evidence)}
	if where := f.Where; where != "" {
		if ranks := aggregate.RankList(f.Ranks); f.Kind != Placement && !strings.Contains(f.Cause+f.Evidence, ranks) {
			where += ", on " + ranks
		}
		lines = append(lines, line("Where", where))
	}
	return append(lines, line("Try", f.Advice))
}
