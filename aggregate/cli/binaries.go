package cli

import (
	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/source"
)

// binariesFlag declares --binaries, and returns what gives the resolver of call sites.
func binariesFlag(flags *pflag.FlagSet) func(*App) *source.Resolver {
	dirs := flags.StringArray("binaries", nil, "a `DIR` with the job's programs, libraries or debug files, if they have moved; may be repeated")
	return func(a *App) *source.Resolver {
		return source.NewResolver(*dirs, func(why string) { a.warn("%s", why) })
	}
}

func locatorOf(sources *source.Resolver) aggregate.Locator {
	return func(s aggregate.Site) aggregate.Place {
		location := sources.Locate(s.Object, s.Offset)
		caller := location.Caller()
		return aggregate.Place{Caller: caller.Function, File: caller.File, Line: caller.Line, Text: location.String()}
	}
}
