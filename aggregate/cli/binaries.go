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

// siteWords names sites by their source.
type siteWords struct{ sources *source.Resolver }

func (w siteWords) Locate(s aggregate.Site) string {
	return w.sources.Locate(s.Object, s.Offset).String()
}
