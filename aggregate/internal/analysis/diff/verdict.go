package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate/internal/units"
)

// headline says whether B is faster, and why. It holds no text of the user's.
func (r *Report) headline() string {
	t := r.Time
	if t == nil {
		return "Whether B is faster is unknown: " + r.whyUntimed() + "."
	}
	took := fmt.Sprintf("%s against %s", t.Wall.B, t.Wall.A)
	if t.Wall.A.Seconds >= leastSeconds && t.Wall.size() > 0 {
		took += " (" + percentText(100*t.Wall.rise()/t.Wall.A.Seconds, "%+.1f%%") + ")"
	}
	switch {
	case t.tooShort() && len(r.Doubts) == 0:
		return "The runs are too short to judge: " + took + "."
	case t.Speed == UnknownSpeed:
		return "Whether B is faster is unknown: the runs cannot be compared in full, as the warnings say."
	case t.Speed == Unchanged:
		return "No clear change in time: " + took + "."
	}
	return fmt.Sprintf("B is %s: %s%s.", t.Speed, took, t.causes())
}

// causes names the parts of the wall time that account for much of its change, and those that went the other way.
func (t *Times) causes() (text string) {
	type part struct {
		TimeChange
		fell, rose string
	}
	communication := t.Communication
	communication.A.Seconds -= t.stopped.A.Seconds
	communication.B.Seconds -= t.stopped.B.Seconds
	parts := []part{
		{t.Imbalance, "the load is now spread more evenly", "the load is now spread less evenly"},
		{t.Work, "the ranks spend less time outside MPI", "the ranks spend more time outside MPI"},
		{communication, "communication takes less time", "communication takes more time"},
		{t.stopped, "some of A's hosts were stopped", "some of B's hosts were stopped"},
	}
	slices.SortStableFunc(parts, func(x, y part) int { return cmp.Compare(y.size(), x.size()) })
	var with, against []string
	for _, p := range parts {
		words := p.fell
		if p.rise() > 0 {
			words = p.rose
		}
		switch {
		case !p.isClear() || p.size() < t.Wall.size()/5:
		case p.rise()*t.Wall.rise() > 0:
			with = append(with, words)
		default:
			against = append(against, words)
		}
	}
	if with != nil {
		text += ", because " + strings.Join(with, " and ")
	}
	if against != nil {
		text += ", although " + strings.Join(against, " and ")
	}
	return text
}

// String shows the margin, if there is one.
func (e Estimate) String() string {
	return units.TimeWithin(e.Seconds*1e9, e.Margin*1e9, e.limit*1e9)
}

func (t TimeChange) row(label string) table.Row {
	change := "unclear"
	switch size := estimate(t.size(), t.margin(), 0, max(t.A.limit, t.B.limit)).String(); {
	case t.size() == 0 && t.margin() == 0:
		change = "="
	case !t.isClear() || size == units.Unknown:
	case t.rise() > 0:
		change = "+" + size
	default:
		change = "-" + size
	}
	return table.Row{label, t.A.String(), t.B.String(), change}
}

var accountHeader = table.Row{"Mean per rank", "A", "B", "Change"}

// account lists what is behind the headline. Names from the profiles go through quote.
func (r *Report) account(top int, quote func(string) string) (rows []table.Row) {
	if t := r.Time; t != nil {
		rows = append(rows, t.Work.row("Time outside MPI"), t.Imbalance.row("Lost to uneven load"),
			t.Communication.row("Lost to communication"), t.MPI.row("Time in MPI"))
		least := max(t.Wall.size()/10, t.Wall.A.Seconds/100)
		for _, s := range t.Sites[:min(top, 5, len(t.Sites))] {
			if s.size() >= least {
				rows = append(rows, s.row(fmt.Sprintf("  %s at %s", quote(fmt.Sprintf("%.40s", s.Function)), quote(fmt.Sprintf("%.100s", s.Where)))))
			}
		}
		for _, w := range t.Waits[:min(top, 3, len(t.Waits))] {
			if w.size() >= least {
				rows = append(rows, w.row(fmt.Sprint("  waiting for rank ", w.Rank)))
			}
		}
	}
	bytes := func(label string, c Change) {
		rows = append(rows, table.Row{label, units.Bytes(c.A.Bytes.Float() / float64(r.A.Ranks)),
			units.Bytes(c.B.Bytes.Float() / float64(r.B.Ranks)), r.scale().change(c.A.Bytes, c.B.Bytes)})
	}
	var all Change
	for _, k := range r.Total.Kinds {
		all = Change{all.A.Plus(k.A), all.B.Plus(k.B)}
	}
	bytes("Traffic", all)
	if r.OffNode != nil {
		bytes("  off its node", *r.OffNode)
	}
	return rows
}

// Markdown lays the report out for a pull request: the verdict, and the rest folded away.
// Users' text stands only in code, where it cannot link, mention or mark up.
func (r *Report) Markdown(style Style) string {
	var b strings.Builder
	fmt.Fprintf(&b, "**%s**\n\n", r.headline())
	if r.Gate != nil {
		fmt.Fprintf(&b, "Gate: **%s**: %s.\n\n", strings.ToUpper(string(r.Gate.Result)), r.Gate)
	}
	if r.SameRun {
		fmt.Fprintf(&b, "Warning: %s.\n\n", SameRunWarning)
	}
	for _, doubt := range r.Doubts {
		fmt.Fprintf(&b, "Warning: %s\n\n", code(doubt))
	}
	for _, row := range slices.Concat([]table.Row{accountHeader, {"---", "--:", "--:", "--:"}}, r.account(style.Top, code)) {
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", row...)
	}
	fmt.Fprintf(&b, "\n<details><summary>Traffic in detail</summary>\n\n```\n%s```\n\n</details>\n", strings.ReplaceAll(r.withoutArguments().traffic(style), "`", `\x60`))
	return b.String()
}

// withoutArguments leaves the programs' names. A pull request is public, and a command may hold a secret
// that no mask knew, or be older than the masks.
func (r *Report) withoutArguments() *Report {
	public := *r
	for _, run := range []*RunInfo{&public.A, &public.B} {
		program, _, _ := strings.Cut(run.Command, " ")
		run.Command = program[strings.LastIndexByte(program, '/')+1:]
	}
	return &public
}

var codeEnders = strings.NewReplacer("`", `\x60`, "|", `\x7c`)

func code(text string) string {
	return "`" + cmp.Or(codeEnders.Replace(units.Printable(text)), " ") + "`"
}
