package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/aggregate/internal/history"
	"gomon/aggregate/load"
)

// laterProfile is what a later release might write for a rank.
func laterProfile(rank int) string {
	const at = "2026-01-05T09:30:00.000000Z"
	return fmt.Sprintf(`# gomon 1 rank %[1]d of 2
#:run	%[1]d	job="7"	host="n"	pid=1	start=%[2]s	command=""	library=""	tool="9"	queue="a \"b\"\t%[1]d%%d"	cpu=%[1]d
#:phase	%[1]d	index=0	prefix=""	name=""	begin=%[2]s	end=%[2]s	observed=p2p,io	flags=compact,sampled	clock=coarse
# POINT TO POINT
# OSC
# COLLECTIVES
#:comm	%[1]d	world	name=""	members=0-1	parent=-
#:site	%[1]d	2	file="ring  %[1]d.c"	100%%s
#:mark	%[1]d
#:site	%[1]d	1
#:end	%[1]d	records=6	sum=%[1]d
`, rank, at)
}

func TestExtensionsSurvive(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var mixed strings.Builder
	second := slices.Collect(strings.Lines(laterProfile(1)))
	for i, line := range slices.Collect(strings.Lines(laterProfile(0))) {
		mixed.WriteString("0: " + line + "the job's own line\n1: " + second[i])
	}
	t.Chdir(t.TempDir())
	check(os.WriteFile("job.log", []byte(mixed.String()), 0o666))
	db := history.DB{Path: "history.db"}
	loader := load.Loader{Warn: t.Errorf, Stored: db.Profiles}
	for _, c := range []struct{ name, path string }{{"first", "job.log"}, {"copy", "@first"}} {
		in, err := history.Load(loader, []string{c.path})
		check(err)
		_, err = db.Add(history.Entry{Name: c.name}, in.Profiles(), false)
		check(err)
		_, err = db.Export(history.Entry{Name: c.name}, c.name)
		check(err)
		got, err := os.ReadFile(filepath.Join(c.name, "job.log.prof"))
		check(err)
		if diff := cmp.Diff(laterProfile(0)+laterProfile(1), string(got)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", c.path, diff)
		}

		profiles, err := loader.Profiles([]string{c.path})
		check(err)
		if profiles[0].Extensions != nil {
			t.Errorf("%s: a plain load holds on to %+v", c.path, profiles[0].Extensions)
		}
	}
}
