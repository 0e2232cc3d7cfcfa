package cli

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gomon/aggregate/internal/recovery"
	"gomon/internal/must"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

const (
	deadFile = "prof/output.1.4711-1f.counters"
	deadCSV  = csvHeader + "0,1,28,1\n1,0,0,1\n1,2,220,7\n"
	recovers = "Recovered prof/output.1.prof\n"
)

// enterCrash moves to a folder with the counters of a dead rank, and returns its profile.
func enterCrash(t *testing.T) *prof.Profile {
	t.Helper()
	data := readFile(t, "../../monitor/counters/testdata/version1-dead.counters")
	t.Chdir(t.TempDir())
	writeFile(t, deadFile, data)
	p, err := counters.Decode([]byte(data))
	must.Succeed(t, err)
	return p
}

func expectFiles(t *testing.T, want string) {
	t.Helper()
	files, err := filepath.Glob("*/*")
	must.Succeed(t, err)
	equal(t, strings.Join(files, " "), want)
}

func TestRecoverTwice(t *testing.T) {
	enterCrash(t)
	for range 2 {
		for _, path := range []string{"prof", "prof/output", "prof/out", deadFile} {
			equal(t, monagg(t, "matrix --format csv "+path, 0, "cut-short"), deadCSV)
		}
		equal(t, monagg(t, "recover --keep prof", 0), recovers)
		expectFiles(t, deadFile+" prof/output.1.prof")
	}
	equal(t, monagg(t, "recover prof prof/", 0), recovers)
	equal(t, monagg(t, "recover prof", 0, "nothing to recover"), "")
	expectFiles(t, "prof/output.1.prof")
	equal(t, monagg(t, "matrix --format csv prof", 0, "cut-short"), deadCSV)
}

// A launcher can end before the ranks that it killed have.
func TestRecoverWaitsForADyingRank(t *testing.T) {
	enterCrash(t)
	rank, err := os.Open(deadFile)
	must.Succeed(t, err)
	must.Succeed(t, syscall.Flock(int(rank.Fd()), syscall.LOCK_EX))
	time.AfterFunc(200*time.Millisecond, func() { _ = rank.Close() })
	equal(t, monagg(t, "recover prof", 0), recovers)
}

func TestRecoverGoesOnPastTrouble(t *testing.T) {
	enterCrash(t)
	writeFile(t, "prof/a.0.counters", "GOMONCTR")
	monagg(t, "prof", 2, "prof/a.0.counters: not a gomon counter file")
	must.Succeed(t, os.MkdirAll("out/output.1.prof", 0o777))
	monagg(t, "recover -o out prof", 2, deadFile+" stays")
	equal(t, monagg(t, "recover absent prof", 2, "absent: no such file", "prof/a.0.counters: "), recovers)
	expectFiles(t, "out/output.1.prof prof/a.0.counters prof/output.1.prof")
}

func TestRecoverKeepsWhatItFinds(t *testing.T) {
	const aside = "prof/output-job-*.1.prof"
	for name, c := range map[string]struct {
		edit        func(*prof.Profile)
		remarks     []string
		foundAt     string // where the file that held the name ends up
		recoveredAt string
	}{
		"earlier run": {func(p *prof.Profile) { p.Run.Start = p.Run.Start.Add(-time.Hour) }, []string{"of an earlier run"}, aside, "prof/output.1.prof"},
		"later run":   {func(p *prof.Profile) { p.Run.Start = p.Run.Start.Add(time.Hour) }, []string{"of a later run"}, "prof/output.1.prof", aside},
		"complete":    {func(p *prof.Profile) { p.Phase.Flags = 0 }, nil, "prof/output.1.prof", ""},
		"outdated":    {func(*prof.Profile) {}, nil, "", "prof/output.1.prof"},
	} {
		t.Run(name, func(t *testing.T) {
			p := enterCrash(t)
			p.Flows = p.Flows[:1]
			c.edit(p)
			writeFile(t, "prof/output.1.prof", string(prof.Marshal(p)))
			before := monagg(t, "matrix --format csv prof", 0, "incomplete")
			monagg(t, "recover --keep prof", 0, c.remarks...)
			monagg(t, "recover prof", 0)
			equal(t, monagg(t, "matrix --format csv prof", 0, "incomplete"), before)

			only := func(pattern string) string {
				files, _ := filepath.Glob(pattern)
				return strings.Join(files, " and ")
			}
			if c.foundAt != "" {
				equal(t, readFile(t, only(c.foundAt)), string(prof.Marshal(p)))
			}
			if c.recoveredAt != "" {
				equal(t, monagg(t, "matrix --format csv "+only(c.recoveredAt), 0, "cut-short"), deadCSV)
			}
		})
	}
}

func TestDeadRankLastsAsLongAsItsPhases(t *testing.T) {
	p := enterCrash(t)
	must.Succeed(t, os.Chtimes(deadFile, p.Run.Start, p.Run.Start))
	p.Phase = prof.Phase{Index: 1, Prefix: "prof/phase_1", Begin: p.Run.Start, End: p.Run.Start.Add(90 * time.Second)}
	writeFile(t, "prof/phase_1.1.prof", string(prof.Marshal(p)))
	contains(t, monagg(t, "prof", 0, "in the whole run only"), "(prof/output), at least 90.0 s")
	monagg(t, "recover prof", 0)
	contains(t, monagg(t, "prof/output", 0, "cut-short"), "at least 90.0 s")
}

func TestRecoverAtOnce(t *testing.T) {
	p := enterCrash(t)
	p.Run.Start = p.Run.Start.Add(-time.Hour)
	writeFile(t, "prof/output.1.prof", string(prof.Marshal(p)))
	writeFile(t, "prof/.gomon-999999999-1f.tmp", "# gomon")
	must.Succeed(t, os.Chtimes("prof/.gomon-999999999-1f.tmp", time.Unix(1, 0), time.Unix(1, 0)))
	f, err := counters.ReadFile(deadFile)
	must.Succeed(t, err)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			own, r := *f.Profile, recovery.Recovery{Note: t.Logf}
			if _, err := r.Recover(&counters.File{Profile: &own, Path: f.Path}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	monagg(t, "recover prof", 0, "nothing to recover")
	if files, _ := filepath.Glob("prof/*"); len(files) != 2 {
		t.Errorf("left %q, want the profiles of two runs", files)
	}
	equal(t, monagg(t, "matrix --format csv prof/output.1.prof", 0, "cut-short"), deadCSV)
}
