package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/history"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/load"
)

const historyExamples = `
  monagg history add --name base --tag nodes=4 prof   store the run in the folder prof
  monagg @base                                        read it as if it were that folder
  monagg history trend --tag nodes=4                  traffic over the stored runs
`

var historyOperands = operands{"COMMAND", "name a command: add, list, show, export, rm or trend", historyHelp()}

var (
	nameOperand     = operands{"NAME", "name a stored run", "NAME is that of a stored run, with or without its @; or the start of one, or latest."}
	patternOperands = operands{"[PATTERN...]", "", "A PATTERN is a name, or one with * and ?, such as 'nightly-*'. Without any, all runs."}
)

var historyCommands = []command{
	{"add", "Store profiles under a name", pathOperands, historyExamples, setupHistoryAdd},
	{"list", "List the stored runs", patternOperands, "  monagg history list --tag nodes=4 --format csv\n", setupHistoryList},
	{"show", "Describe a stored run", nameOperand, "  monagg history show --format json base\n", setupHistoryShow},
	{"export", "Write a stored run as .prof files", nameOperand, "  monagg history export -o prof base\n", setupHistoryExport},
	{"rm", "Remove stored runs", operands{"NAME...", nameOperand.missing, "NAME is the whole name of a stored run, with or without its @."}, "  monagg history rm run-1 run-2\n", setupHistoryRemove},
	{"trend", "Show time and traffic over the stored runs", patternOperands, "  monagg history trend --kind p2p --metric msgs 'nightly-*'\n", setupHistoryTrend},
}

func historyHelp() string {
	text := "Commands (monagg history COMMAND --help says more):"
	for _, c := range historyCommands {
		text += fmt.Sprintf("\n  %-8s %s", c.name, c.purpose)
	}
	return text
}

// historyCommand picks the command that follows "history" and its database flags.
func historyCommand(group command, args []string) (chosen command, invocation string, rest []string) {
	at := 0
	for ; at < len(args) && strings.HasPrefix(args[at], "--db"); at++ {
		if !strings.Contains(args[at], "=") {
			at++
		}
	}
	for _, c := range historyCommands {
		if at < len(args) && args[at] == c.name {
			return c, "monagg history " + c.name, slices.Concat(args[:at], args[at+1:])
		}
	}
	return group, "monagg history", args
}

func setupHistory(flags *pflag.FlagSet) func(*App, []string) error {
	historyFlags(flags)
	return func(_ *App, args []string) error {
		return fmt.Errorf("history has no command %q; %s", args[0], historyOperands.missing)
	}
}

// historyFlags declares the flags of a command that uses the history.
func historyFlags(flags *pflag.FlagSet) *history.DB {
	db := &history.DB{Wait: history.DefaultWait}
	flags.StringVar(&db.Path, "db", "", "the history database `FILE` (default $GOMON_DB, or ~/.local/share/gomon/history.db)")
	flags.Var(timeFlag{&db.Wait}, "db-wait", "wait this `TIME` for others to unlock the database")
	return db
}

func bareName(name string) string { return strings.TrimPrefix(name, load.StoredMark) }

// refuseStored is for the commands that write beside their input.
func refuseStored(path string) error {
	if strings.HasPrefix(path, load.StoredMark) {
		return fmt.Errorf("%s: this command writes beside its input, so it needs files: make them with monagg history export", path)
	}
	return nil
}

// namedEntry returns the stored run that a command's only operand names.
func namedEntry(db *history.DB, args []string) (history.Entry, error) {
	if len(args) > 1 {
		return history.Entry{}, fmt.Errorf("name one stored run, not %d", len(args))
	}
	return db.Resolve(bareName(args[0]))
}

// tagsFlag collects key=value. Unlike pflag's map, it leaves commas and quotes alone.
type tagsFlag map[string]string

func (t tagsFlag) Type() string { return "KEY=VALUE" }

func (t tagsFlag) String() string {
	list := slices.Sorted(maps.Keys(t))
	for i, key := range list {
		list[i] += "=" + t[key]
	}
	return strings.Join(list, " ")
}

func (t tagsFlag) Set(tag string) error {
	key, value, ok := strings.Cut(tag, "=")
	if !ok || key == "" {
		return errors.New("write a tag as KEY=VALUE")
	} else if old, given := t[key]; given && old != value {
		return fmt.Errorf("%q already has the value %q", key, old)
	}
	t[key] = value
	return nil
}

func setupHistoryAdd(flags *pflag.FlagSet) func(*App, []string) error {
	tags := tagsFlag{}
	name := flags.String("name", "", "store under this `NAME` (default run-1, run-2, ...)")
	flags.Var(tags, "tag", "label the run; may be repeated")
	replace := flags.Bool("replace", false, "replace a stored run of that name")
	run := flags.String("run", "", "among several runs, store only the `RUN` with this number or job id")
	r := newReading(flags)
	return func(a *App, paths []string) error {
		entry := history.Entry{Name: bareName(*name), Tags: tags, Added: time.Now().UTC().Truncate(time.Second)}
		if entry.Name == "" && (flags.Changed("name") || *replace) {
			return errors.New("--name must give a name")
		} else if err := entry.Check(); err != nil {
			return err
		}
		paths, key, err := a.inSpool(paths, *run)
		if err != nil {
			return err
		}
		in, err := history.Load(r.loader(a), paths)
		if err != nil {
			return err
		}
		if key != "" {
			chosen, err := findRun(in.Runs, key)
			if err != nil {
				return err
			}
			in.Runs = []*aggregate.Run{chosen}
		} else if len(in.Runs) > 1 {
			a.warn("the files come from %d runs: all are stored, and list and trend show the newest; --run stores one", len(in.Runs))
			a.listRuns(in.Runs)
		}
		for _, earlier := range in.Runs[:len(in.Runs)-1] {
			a.warnIfUnfinished(earlier)
		}
		a.warnOf(in.Runs[len(in.Runs)-1].Total())
		entry.Describe(in.Runs)
		if entry, err = r.db.Add(entry, in.Profiles(), *replace); err != nil {
			return err
		}
		return a.print(load.StoredMark + entry.Name + "\n")
	}
}

func setupHistoryExport(flags *pflag.FlagSet) func(*App, []string) error {
	dir := flags.StringP("output", "o", "", "the new or empty folder `DIR` (default NAME, with _ for /)")
	db := historyFlags(flags)
	return func(a *App, args []string) error {
		e, err := namedEntry(db, args)
		if err != nil {
			return err
		}
		into := cmp.Or(*dir, strings.ReplaceAll(e.Name, "/", "_"))
		files, err := db.Export(e, into)
		if err != nil {
			return err
		}
		return a.print(fmt.Sprintf("Wrote %s to %s\n", units.Counted(files, "file"), units.Printable(into)))
	}
}

func setupHistoryRemove(flags *pflag.FlagSet) func(*App, []string) error {
	db := historyFlags(flags)
	return func(_ *App, names []string) error {
		for i := range names {
			names[i] = bareName(names[i])
		}
		return db.Remove(names...)
	}
}
