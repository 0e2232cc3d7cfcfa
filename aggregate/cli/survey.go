package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/pflag"

	"gomon/aggregate/internal/analysis/survey"
	"gomon/aggregate/internal/spool"
	"gomon/aggregate/internal/view/surveyview"
)

var surveyOperands = operands{"DIR", "name the spool, the folder that GOMON_SPOOL names",
	`DIR is a site's spool, the folder that GOMON_SPOOL names. The survey covers the jobs
whose files you may read. An index spares later surveys from reading them again.`}

const surveyExamples = `
  monagg survey /var/spool/gomon                              by executable; functions, sizes, losses, slow hosts
  monagg survey --by user --format csv /var/spool/gomon       one row for each user
  monagg survey --format html /var/spool/gomon > survey.html  a page with plots
`

func setupSurvey(flags *pflag.FlagSet) func(*App, []string) error {
	var o spool.Options
	format, formats := 0, []string{"table", "csv", "json", "html"}
	flags.Var(choice[survey.Grouping]{&o.By, survey.GroupingNames}, "by", "what the jobs of a row share")
	flags.Var(choice[int]{&format, formats}, "format", "csv has the groups only")
	flags.IntVar(&o.Top, "top", 20, "show `N` rows of each ranking")
	flags.StringVar(&o.Cache, "cache", "", "keep the index in `DIR`, not in ~/.cache/gomon")

	return func(a *App, paths []string) error {
		if len(paths) > 1 {
			return errors.New("name one spool")
		}
		if o.Top < 1 {
			return errors.New("--top takes a number from 1")
		}
		o.Cache = cmp.Or(o.Cache, defaultCache())
		// Nearly all that a survey reads is garbage at once, so it may pile up.
		defer debug.SetGCPercent(debug.SetGCPercent(400))
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(600 << 20))
		o.Release, o.Warn = a.Version, a.warn
		s, err := spool.Survey(paths[0], o)
		if err != nil {
			return err
		}
		for _, d := range s.Damaged {
			a.warn("skipped %s: %s", d.File, d.Cause)
		}
		if s.Forbidden > 0 {
			a.warn("files and folders that you may not read were skipped: %d", s.Forbidden)
		}
		switch formats[format] {
		case "csv":
			return surveyview.WriteCSV(a.Stdout, s)
		case "json":
			return json.NewEncoder(a.Stdout).Encode(s)
		case "html":
			return surveyview.WritePage(a.Stdout, s, o.Top)
		}
		return a.print(surveyview.Text(s, o.Top))
	}
}

// defaultCache is empty for a user without a home.
func defaultCache() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "gomon")
}
