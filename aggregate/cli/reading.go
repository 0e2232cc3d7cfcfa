package cli

import (
	"github.com/spf13/pflag"

	"gomon/aggregate/internal/history"
	"gomon/aggregate/load"
	"gomon/monitor/prof"
)

// reading holds the flags of a command that reads profiles.
type reading struct {
	db      *history.DB
	options load.Loader
}

func newReading(flags *pflag.FlagSet) *reading {
	r := &reading{db: historyFlags(flags)}
	flags.BoolVar(&r.options.Lenient, "lenient", false, "skip damaged lines and files, and say which")
	flags.Var(choice[prof.Dialect]{&r.options.Dialect, load.DialectNames}, "dialect", "old is Open MPI 3.0, whose E and I rows are swapped")
	return r
}

// loader reads files, standard input and @name, and shows its progress to a person.
func (r *reading) loader(a *App) load.Loader {
	loader := r.options
	loader.Stdin, loader.Warn, loader.Stored = a.Stdin, a.warn, r.db.Profiles
	if isTerminal(a.Stderr) {
		loader.Progress = a.showProgress
	}
	return loader
}
