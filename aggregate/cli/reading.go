package cli

import (
	"github.com/spf13/pflag"

	"gomon/aggregate/load"
	"gomon/monitor/prof"
)

// reading holds the flags of a command that reads profiles.
type reading struct {
	*store
	lenient    bool
	dialect    prof.Dialect
	dropStacks bool
}

func newReading(flags *pflag.FlagSet) *reading {
	r := &reading{store: newStore(flags)}
	flags.BoolVar(&r.lenient, "lenient", false, "skip damaged lines and files, and say which")
	flags.Var(choice[prof.Dialect]{&r.dialect, load.DialectNames}, "dialect", "old is Open MPI 3.0, whose E and I rows are swapped")
	return r
}

// loader reads files, standard input and @name, and shows its progress to a person.
func (r *reading) loader(a *App) load.Loader {
	loader := load.Loader{Stdin: a.Stdin, Warn: a.warn, Stored: r.profiles}
	loader.Lenient, loader.Dialect, loader.DropStacks = r.lenient, r.dialect, r.dropStacks
	if isTerminal(a.Stderr) {
		loader.Progress = &bar{out: a.Stderr}
	}
	return loader
}
