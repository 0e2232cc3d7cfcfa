package jobfile

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// keeper is one host of a job, with two ranks.
type keeper struct {
	*Deposit
	share Share
}

func keepersOf(spool string, hosts int, start time.Time) (keepers []keeper) {
	for host := range hosts {
		ranks := ranksOf(2*host, 2, 2*hosts, start.Add(time.Duration(host)*time.Second))
		keepers = append(keepers, keeper{NewDeposit(spool, ranks[0], new(Progress)), shareOf(ranks...)})
	}
	return keepers
}

func expectJobs(t *testing.T, spool string, want ...string) {
	t.Helper()
	var got []string
	for e, err := range Walk(spool) {
		must.Succeed(t, err)
		profiles := 0
		h, err := e.Read(EachProfile(e.Path, func(*prof.Profile) { profiles++ }))
		if must.Succeed(t, err); profiles != h.Ranks || e.UID != os.Geteuid() {
			t.Errorf("%+v has %d profiles, and the header %+v", e, profiles, h)
		}
		got = append(got, fmt.Sprintf("%d of %d", h.Ranks, h.Size))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the spool has %q, want %q", got, want)
	}
}

func filesIn(t *testing.T, dir string) (files []string) {
	t.Helper()
	must.Succeed(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestHostsThatStartAcrossMidnightLeaveOneFile(t *testing.T) {
	for seed := range uint64(20) {
		spool, r := t.TempDir(), rand.New(rand.NewPCG(seed, 2))
		keepers := keepersOf(spool, 3+r.IntN(4), noon.Add(12*time.Hour-2*time.Second))
		var all sync.WaitGroup
		for _, k := range keepers {
			if r.IntN(2) == 0 {
				must.Succeed(t, k.Put(k.share, false))
			}
			all.Go(func() { _ = k.Put(k.share, true) }) // one may find that another has joined the parts
		}
		all.Wait()
		expectJobs(t, spool, fmt.Sprintf("%d of %[1]d", 2*len(keepers)))
		if files := filesIn(t, spool); len(files) != 1 || filepath.Dir(files[0]) != fmt.Sprint(os.Geteuid(), "/2026-01-05") {
			t.Fatalf("the spool has %v", files)
		}
	}
}

func TestPartsReadAsOneJobWhereverTheKeepersDie(t *testing.T) {
	spool := t.TempDir()
	k := keepersOf(spool, 3, noon)
	must.Succeed(t, k[0].Put(k[0].share, false))
	must.Succeed(t, k[1].Put(k[1].share, false))
	must.Succeed(t, k[1].Put(k[1].share, true))
	expectJobs(t, spool, "4 of 6")
	must.Succeed(t, k[2].Put(k[2].share, true))
	expectJobs(t, spool, "6 of 6")

	// The parts are back, as if their joiner had died before it removed them.
	before := t.TempDir()
	must.Succeed(t, os.CopyFS(before, os.DirFS(spool)))
	must.Succeed(t, k[0].Put(k[0].share, true))
	must.Succeed(t, os.CopyFS(spool, os.DirFS(before)))
	expectJobs(t, spool, "6 of 6")

	for _, again := range keepersOf(spool, 3, noon.Add(time.Minute)) { // the launcher gives the same id
		must.Succeed(t, again.Put(again.share, false))
	}
	expectJobs(t, spool, "6 of 6", "6 of 6")
}

func shareOf(ranks ...*prof.Profile) Share { return Share{Runs: packAll(ranks), Limit: 1 << 20} }

func TestAKeeperTakesOverThePartOfOneThatDied(t *testing.T) {
	spool, ranks := t.TempDir(), ranksOf(0, 2, 2, noon)
	must.Succeed(t, NewDeposit(spool, ranks[0], new(Progress)).Put(shareOf(ranks...), false))
	must.Succeed(t, NewDeposit(spool, ranks[1], new(Progress)).Put(shareOf(ranks[1]), true))
	if expectJobs(t, spool, "2 of 2"); len(filesIn(t, spool)) != 1 {
		t.Errorf("the spool has %v", filesIn(t, spool))
	}
}

func TestLeftoverOfAHostWhoseFirstRankIsWritten(t *testing.T) {
	spool, ranks := t.TempDir(), ranksOf(0, 3, 3, noon)
	must.Succeed(t, NewDeposit(spool, ranks[0], new(Progress)).Put(shareOf(ranks[0]), true))
	must.Succeed(t, NewDeposit(spool, ranks[0], new(Progress)).PutLeftover(shareOf(ranks...)))
	if expectJobs(t, spool, "3 of 3"); len(filesIn(t, spool)) != 1 {
		t.Errorf("the spool has %v", filesIn(t, spool))
	}
}

func TestLeftoverOfARankThatHungKeepsItsHours(t *testing.T) {
	spool, seen, dead := t.TempDir(), stencil(0, 1, noon), stencil(0, 1, noon)
	seen.Phase.Flags, dead.Phase.Flags = seen.Phase.Flags|prof.CutShort, dead.Phase.Flags|prof.CutShort
	seen.LastedUntil(seen.Phase.End.Add(10 * time.Hour))
	must.Succeed(t, NewDeposit(spool, seen, new(Progress)).Put(shareOf(seen), false))
	must.Succeed(t, NewDeposit(spool, dead, new(Progress)).PutLeftover(shareOf(dead)))
	expectJobs(t, spool, "1 of 1")
	for e, err := range Walk(spool) {
		must.Succeed(t, err)
		if h, err := e.Read(nil); err != nil || !h.End.Equal(seen.Phase.End) {
			t.Errorf("the job ends at %v, want %v (%v)", h.End, seen.Phase.End, err)
		}
	}
}

// Each host's keeper has done some of its steps, and may have removed some counters. What is left is deposited twice.
func TestLeftoversCountOnce(t *testing.T) {
	for seed := range uint64(40) {
		spool, r := t.TempDir(), rand.New(rand.NewPCG(seed, 3))
		hosts := 1 + r.IntN(3)
		var left [][]*prof.Profile
		for _, host := range r.Perm(hosts) {
			ranks := ranksOf(2*host, 2, 2*hosts, noon.Add(12*time.Hour-time.Second).Add(time.Duration(host)*time.Second))
			first, steps := ranks[r.IntN(2)], r.IntN(4)
			d := NewDeposit(spool, first, new(Progress))
			if steps > 0 {
				must.Succeed(t, d.Put(shareOf(first), false))
			}
			if steps > 1 {
				must.Succeed(t, d.Put(shareOf(ranks...), true))
			}
			left = append(left, ranks[max(steps-2, 0):])
		}
		for _, ranks := range slices.Concat(left, left) {
			must.Succeed(t, NewDeposit(spool, ranks[0], new(Progress)).PutLeftover(shareOf(ranks...)))
		}
		if expectJobs(t, spool, fmt.Sprintf("%d of %[1]d", 2*hosts)); len(filesIn(t, spool)) != 1 {
			t.Fatalf("seed %d: the spool has %v", seed, filesIn(t, spool))
		}
	}
}

func TestNoLinkIsFollowed(t *testing.T) {
	spool, elsewhere := t.TempDir(), t.TempDir()
	must.Succeed(t, os.WriteFile(elsewhere+"/other.job", fixture(t), 0o600))
	must.Succeed(t, os.Symlink(elsewhere, filepath.Join(spool, strconv.Itoa(os.Geteuid()))))
	must.Succeed(t, os.Symlink(elsewhere+"/other.job", spool+"/link.job"))
	must.Succeed(t, syscall.Mkfifo(spool+"/pipe.job", 0o600))
	for _, k := range keepersOf(spool, 2, noon) {
		must.Succeed(t, k.Put(k.share, true))
	}
	expectJobs(t, spool, "4 of 4")
	if files := filesIn(t, elsewhere); len(files) != 1 {
		t.Errorf("the link led to %v", files)
	}
	for e, err := range Walk(spool) {
		must.Succeed(t, err)
		if info, err := os.Stat(e.Path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the record is %v (%v)", info, err)
		}
		day := filepath.Dir(e.Path)
		must.Succeed(t, os.Rename(day, elsewhere+"/day"))
		must.Succeed(t, os.Symlink(elsewhere+"/day", day))
		if _, err := e.Read(nil); err == nil {
			t.Error("a link that came after the walk was followed")
		}
	}
}

func TestRunsWithOneIDGetKeysOfTheirOwn(t *testing.T) {
	keys := map[string]prof.Run{}
	for _, run := range []prof.Run{{Job: "j"}, {Job: "j", Launch: "0badcafe"}, {Job: "j", SlurmJob: "7"}, {Job: "j", SlurmJob: "71"},
		{Job: "j", SlurmJob: "7", SlurmRestart: "1"}, {Job: "pbs:7", Command: "a"}, {Job: "pbs:7", Command: "b"}} {
		run.Size = 2
		key := KeyOf(&prof.Profile{Run: run})
		if other, found := keys[key]; found {
			t.Errorf("%+v has the key of %+v", run, other)
		}
		keys[key] = run
	}
}
