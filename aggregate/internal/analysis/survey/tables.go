package survey

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/summary"
)

// section is one answer for people: a table in the terminal, and on the page a table with bars.
type section struct {
	Title, Note string
	Header      []string
	Labels      int // the first so many columns hold text
	Rows        []row
	Whole, Part string // what the bars show
}

type row struct {
	Cells       []string
	whole, part float64
}

func (c *section) add(whole, part float64, cells ...string) {
	for i, cell := range cells {
		cells[i] = units.Printable(cell)
	}
	c.Rows = append(c.Rows, row{cells, whole, part})
}

// keep leaves the first rows, and says so.
func (c *section) keep(top int) *section {
	if more := len(c.Rows) - top; more > 0 {
		c.Rows, c.Note = c.Rows[:top], strings.TrimSpace(fmt.Sprintf("%s %s more rows are not shown; see --top.", c.Note, count(more)))
	}
	return c
}

func (s *Survey) sections(top int) []*section {
	if s.Total.Jobs == 0 {
		return nil
	}
	groups := s.groups()
	if s.By != GroupingNames[ByWeek] {
		groups.keep(top)
	}
	return []*section{groups, s.functions().keep(top), s.sizes(), s.losses(), s.slowHosts().keep(top)}
}

// headline sums up, and says what the sums lack.
func (s *Survey) headline() []string {
	all := s.Total
	lines := []string{fmt.Sprintf("Jobs: %s. Core-hours: %s. In MPI: %s.", count(all.Jobs), hours(&all.CoreHours), all.share())}
	for _, lack := range []struct {
		n    int
		what string
	}{
		{all.CutShort, "Jobs that were cut short, and count as far as they came"},
		{all.Incomplete, "Jobs that are incomplete, and count without the ranks that left no record"},
		{all.Untimed, "Jobs whose time in MPI is unknown, and which are in no share"},
		{len(s.Damaged), "Damaged files, skipped"},
		{s.Forbidden, "Files and folders that you may not read, skipped"},
	} {
		if lack.n > 0 {
			lines = append(lines, lack.what+": "+count(lack.n)+".")
		}
	}
	return lines
}

func (s *Survey) groups() *section {
	c := &section{Title: "Core-hours by " + s.By, Labels: 1, Whole: "core-hours", Part: "known to be in MPI",
		Header: []string{strings.ToUpper(s.By[:1]) + s.By[1:], "Jobs", "Cut short", "Incomplete", "Untimed", "Core-hours", "In MPI", "Bytes"}}
	for _, g := range s.Groups {
		c.add(g.CoreHours, g.mpi, g.Name, count(g.Jobs), count(g.CutShort), count(g.Incomplete), count(g.Untimed),
			hours(&g.CoreHours), g.share(), g.bytes())
	}
	return c
}

func (s *Survey) functions() *section {
	c := &section{Title: "Functions", Labels: 1, Whole: "core-hours", Header: []string{"Function", "Jobs", "Calls", "Bytes", "Core-hours"},
		Note: "Core-hours are those of the timed jobs, and estimates where calls were sampled."}
	for _, f := range s.Functions {
		c.add(orZero(f.CoreHours), 0, f.Name, count(f.Jobs), units.InThrees(f.Calls.String()), units.Bytes(f.Bytes.Float()), hours(f.CoreHours))
	}
	return c
}

func (s *Survey) sizes() *section {
	c := &section{Title: "Message sizes", Labels: 1, Whole: "p2p and RMA messages", Header: []string{"At least", "p2p and RMA", "In collectives (logical)"}}
	for _, size := range s.Sizes {
		c.add(size.Msgs.Float(), 0, units.Bytes(float64(size.MinBytes)), units.InThrees(size.Msgs.String()), units.InThrees(size.CollMsgs.String()))
	}
	return c
}

func (s *Survey) losses() *section {
	c := &section{Title: "Jobs that lost the most", Labels: 5, Whole: "core-hours", Part: "lost",
		Header: []string{"Job", "Day", "User", "Executable", "Finding", "Ranks", "Core-hours", "Lost"}}
	for _, l := range s.Losses {
		job := cmp.Or(l.Job, unknown)
		if l.CutShort {
			job += " (cut short)"
		}
		if l.Incomplete {
			job += " (incomplete)"
		}
		c.add(l.CoreHours, l.LostCoreHours, job, l.Start.Format(time.DateOnly), l.User, l.Executable, l.Finding, count(l.Ranks),
			hours(&l.CoreHours), "~"+hours(&l.LostCoreHours))
		c.Note = "Each with its gravest finding. For the first, this says more: monagg findings " + units.Printable(quote(s.Losses[0].File))
	}
	return c
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (s *Survey) slowHosts() *section {
	c := &section{Title: "Hosts that were slow in several jobs", Labels: 1, Whole: "timed jobs on several hosts", Part: "slow",
		Header: []string{"Host", "Slow in", "Of jobs", "Users held up"}}
	for _, h := range s.SlowHosts {
		c.add(float64(h.Jobs), float64(h.SlowJobs), h.Name, count(h.SlowJobs), count(h.Jobs), count(h.Users))
	}
	return c
}

// WriteText writes the tables for a terminal, with at most top rows in each ranking.
func (s *Survey) WriteText(out io.Writer, top int) error {
	text := strings.Join(s.headline(), "\n") + "\n"
	for _, c := range s.sections(top) {
		if len(c.Rows) == 0 {
			text += "\n" + c.Title + ": none found.\n"
			continue
		}
		rows := make([]table.Row, len(c.Rows))
		for i, r := range c.Rows {
			rows[i] = tableRow(r.Cells)
		}
		text += "\n" + c.Title + "\n" + summary.Columns(tableRow(c.Header), rows, c.Labels)
		if c.Note != "" {
			text += c.Note + "\n"
		}
	}
	_, err := io.WriteString(out, text)
	return err
}

func tableRow(cells []string) (r table.Row) {
	for _, cell := range cells {
		r = append(r, cell)
	}
	return r
}

func (g *Group) share() string {
	if g.MPIShare == nil {
		return units.Unknown
	}
	return units.PercentWithin(*g.MPIShare, *g.MPIShareMargin)
}

func (g *Group) bytes() string {
	if g.Bytes == nil {
		return "unknown"
	}
	return units.Bytes(g.Bytes.Float())
}

func count(n int) string { return units.InThrees(strconv.Itoa(n)) }

func hours(h *float64) string {
	switch {
	case h == nil:
		return "unknown"
	case *h >= 100:
		return units.InThrees(fmt.Sprintf("%.0f", *h))
	case *h > 0 && *h < 0.001:
		return "<0.001"
	}
	return fmt.Sprintf("%.3g", *h)
}
