package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/history"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/internal/view/summary"
	"gomon/monitor/prof"
)

const (
	asTable = iota
	asJSON
	asCSV
)

var listingFormats = []string{asTable: "table", asJSON: "json", asCSV: "csv"}

// listing holds the flags of a command with a row for each stored run.
type listing struct {
	db     *history.DB
	tags   tagsFlag
	last   uint
	format int
	style  summary.Style
}

func newListing(flags *pflag.FlagSet) *listing {
	l := &listing{tags: tagsFlag{}}
	flags.Var(l.tags, "tag", "only runs with this tag; may be repeated")
	flags.UintVar(&l.last, "last", 0, "only the `N` runs added last")
	flags.Var(choice[int]{&l.format, listingFormats}, "format", "output `FORMAT`: table, json or csv")
	flags.BoolVar(&l.style.Exact, "exact", false, "show bytes with all their digits")
	l.db = historyFlags(flags)
	return l
}

// entries returns the runs that were asked for, in the order added.
func (l *listing) entries(a *App, patterns []string) ([]history.Entry, error) {
	all, err := l.db.List()
	if err != nil {
		return nil, err
	}
	for i, pattern := range patterns {
		patterns[i] = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(bareName(pattern)))
	}
	names, err := regexp.Compile("^(?:" + cmp.Or(strings.Join(patterns, "|"), ".*") + ")$")
	if err != nil {
		return nil, err
	}
	chosen := []history.Entry{}
	for _, e := range all {
		wanted := names.MatchString(e.Name)
		for key, value := range l.tags {
			has, found := e.Tags[key]
			wanted = wanted && found && has == value
		}
		if wanted {
			chosen = append(chosen, e)
		}
	}
	if len(all) == 0 {
		a.say("no runs are stored in %s", l.db.Path)
	} else if len(chosen) == 0 {
		a.say("no run in %s matches", l.db.Path)
	}
	if l.last > 0 && l.last < uint(len(chosen)) {
		chosen = chosen[len(chosen)-int(l.last):]
	}
	return chosen, nil
}

func setupHistoryList(flags *pflag.FlagSet) func(*App, []string) error {
	l := newListing(flags)
	return func(a *App, patterns []string) error {
		entries, err := l.entries(a, patterns)
		if err != nil {
			return err
		}
		var rows [][]string
		switch l.format {
		case asJSON:
			return a.printJSON(entries)
		case asCSV:
			for _, e := range entries {
				app := e.Traffic["app"]
				rows = append(rows, []string{export.Inert(e.Name), stamp(e.Added, time.RFC3339), stamp(e.Start, time.RFC3339), strconv.Itoa(e.Ranks),
					strconv.Itoa(e.Phases), digits(app.Bytes), digits(app.Msgs), strings.Join(e.Flags, " "), export.Inert(tagsFlag(e.Tags).String())})
			}
			return a.printCSV("name,added,start,ranks,phases,bytes,msgs,flags,tags", rows)
		}
		for _, e := range entries {
			app := e.Traffic["app"]
			rows = append(rows, []string{labelled(e.Name, e.Flags), stamp(e.Start, time.DateTime), tagsFlag(e.Tags).String(),
				strconv.Itoa(e.Ranks), strconv.Itoa(e.Phases), l.style.Size(app.Bytes), summary.Number(app.Msgs)})
		}
		return a.print(summary.Listing([]string{"Name", "Started (UTC)", "Tags", "Ranks", "Phases", "Bytes", "Messages"}, rows, 3))
	}
}

func setupHistoryShow(flags *pflag.FlagSet) func(*App, []string) error {
	var format int
	var style summary.Style
	flags.Var(choice[int]{&format, listingFormats[:asCSV]}, "format", "output `FORMAT`: table or json")
	flags.BoolVar(&style.Exact, "exact", false, "show bytes with all their digits")
	db := historyFlags(flags)
	return func(a *App, args []string) error {
		e, err := namedEntry(db, args)
		if err != nil {
			return err
		} else if format == asJSON {
			return a.printJSON(e)
		}
		var text strings.Builder
		for _, fact := range [][2]string{
			{"Name", labelled(e.Name, e.Flags)}, {"Tags", tagsFlag(e.Tags).String()},
			{"Added", stamp(e.Added, time.DateTime+" MST")}, {"Started", stamp(e.Start, time.DateTime+" MST")},
			{"Job", e.Job}, {"Command", e.Command}, {"MPI", e.Library},
			{"Size", units.Counted(e.Ranks, "rank") + ", " + units.Counted(e.Phases, "phase")},
			{"Stored", fmt.Sprintf("%s of %s, in %s", units.Counted(e.Profiles, "profile"), units.Counted(e.Runs, "run"),
				summary.Style{}.Size(big.NewInt(int64(e.StoredBytes))))},
		} {
			if fact[1] != "" {
				fmt.Fprintf(&text, "%-8s %s\n", fact[0], units.Printable(fact[1]))
			}
		}
		for _, m := range e.Measures {
			fmt.Fprintf(&text, "%s: %s\n", units.TitleOverRanks(m.Measure, "all ranks"), units.Measured(m.Measure, m.Value))
		}
		var rows [][]string
		for _, name := range aggregate.KindNames(^prof.Kinds(0)) {
			rows = append(rows, []string{name, style.Size(e.Traffic[name].Bytes), summary.Number(e.Traffic[name].Msgs)})
		}
		return a.print(text.String() + "\n" + summary.Listing([]string{"Kind", "Bytes", "Messages"}, rows, 1))
	}
}

func labelled(name string, flags []string) string {
	if len(flags) == 0 {
		return name
	}
	return name + " [" + strings.Join(flags, ", ") + "]"
}

func stamp(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(layout)
}

func digits(n *big.Int) string {
	if n == nil {
		return ""
	}
	return n.String()
}

func (a *App) printCSV(header string, rows [][]string) error {
	return csv.NewWriter(a.Stdout).WriteAll(append([][]string{strings.Split(header, ",")}, rows...))
}

func (a *App) printJSON(value any) error { return export.JSON(a.Stdout, value, "  ") }
