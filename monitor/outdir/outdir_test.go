package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// run is a made-up job. Its files tell it by their command.
type run struct {
	name, id, output, host       string
	size, phases, hour           int
	slurm, launch, restart, task string
	dead, lost                   []int // ranks whose whole-run file is cut short, or missing
}

var epoch = time.Now().Add(-100 * time.Hour).UTC().Truncate(time.Second)

func (r run) profile(rank, phase int) *prof.Profile {
	start := epoch.Add(time.Duration(r.hour) * time.Hour)
	p := &prof.Profile{Version: 1, Rank: rank, Phase: prof.Phase{Index: phase, Begin: start, End: start.Add(time.Second)},
		Run: prof.Run{Size: r.size, Job: r.id, Host: r.host, PID: 100 + rank + 100*int(r.name[0]), Start: start, Command: r.name,
			SlurmJob: r.slurm, Launch: r.launch, SlurmRestart: r.restart, SlurmTask: r.task}}
	if phase == 0 && slices.Contains(r.dead, rank) {
		p.Phase.Flags = prof.CutShort
	}
	return p
}

// each visits a rank's profiles in the order written.
func (r run) each(rank int, visit func(stem string, p *prof.Profile)) {
	for phase := 1; phase <= r.phases; phase++ {
		visit(strings.TrimPrefix(fmt.Sprint(r.output, "_phase_", phase), "output_"), r.profile(rank, phase))
	}
	if !slices.Contains(r.lost, rank) {
		visit(r.output, r.profile(rank, 0))
	}
}

// store runs all ranks at once, spread over hosts.
func (r run) store(t *testing.T, dir, liveDir string, hosts int) {
	writers := make([]Writer, hosts)
	var ranks sync.WaitGroup
	for rank := range r.size {
		ranks.Go(func() {
			r.each(rank, func(stem string, p *prof.Profile) {
				name, err := writers[rank%hosts].Store(Target{Dir: dir, Stem: stem, Output: r.output, LiveDir: liveDir}, p)
				if err = errors.Join(err, os.Chtimes(filepath.Join(dir, name), p.Phase.End, p.Phase.End)); err != nil {
					t.Error(err)
				}
			})
		})
	}
	ranks.Wait()
}

// files gives the run's files as contents does, were they in folder and so tagged.
func (r run) files(folder, tag string) (files []string) {
	for rank := range r.size {
		r.each(rank, func(stem string, _ *prof.Profile) {
			files = append(files, r.name+" "+filepath.Join(folder, profileName(stem+tag, rank)))
		})
	}
	return files
}

func (r run) moved() []string { return r.files("earlier/"+keyOf(r.profile(0, 0)).tag(), "") }

// contents lists each file below dir after the name of its run.
func contents(t *testing.T, dir string) (files []string) {
	must.Succeed(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			owner := "?"
			if p := readWhole(filepath.Join(dir, path)); p != nil {
				owner = p.Run.Command
			}
			files = append(files, owner+" "+path)
		}
		return err
	}))
	return slices.Sorted(slices.Values(files))
}

func expect(t *testing.T, dir string, want ...[]string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(slices.Concat(want...))), contents(t, dir)); diff != "" {
		t.Fatal(diff)
	}
}

func withBothDrafts(t *testing.T, test func(*testing.T)) {
	t.Run("unnamed", test)
	defer func(flag int) { draftFlag = flag }(draftFlag)
	draftFlag = 0
	t.Run("named", test)
}

// Rank 1 began before the other step ended and rank 0 after, so their hosts judge it differently.
func TestStepThatEndsAsAnotherBeginsStaysWhole(t *testing.T) {
	for _, order := range [][]int{{0, 1}, {1, 0}} {
		dir := t.TempDir()
		first := run{name: "first", id: "slurm:7.0", output: "output", size: 3, slurm: "7"}
		second := run{name: "second", id: "slurm:7.1", output: "output", size: 2, slurm: "7"}
		first.store(t, dir, "", 1)
		for _, rank := range order {
			p := second.profile(rank, 0)
			p.Run.Start = p.Run.Start.Add(time.Duration(1-rank) * 2 * time.Second)
			_, err := new(Writer).Store(Target{Dir: dir, Stem: "output", Output: "output"}, p)
			must.Succeed(t, err)
		}
		got := slices.DeleteFunc(contents(t, dir), func(file string) bool { return strings.HasPrefix(file, "second") })
		if !slices.Equal(got, first.moved()) {
			t.Errorf("ranks in the order %v left %q", order, got)
		}
	}
}

func TestEarlierRunIsMovedAsAWhole(t *testing.T) {
	withBothDrafts(t, func(t *testing.T) {
		for seed := range uint64(30) {
			r, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
			output := []string{"output", "my.app"}[r.IntN(2)]
			other := run{name: "other", id: "o", output: output + "2", size: 2, phases: 1}
			other.store(t, dir, "", 1)
			must.Succeed(t, os.WriteFile(filepath.Join(dir, output+".77.prof"), []byte("E\t77\t0\t1 bytes\t1 msgs sent\n"), 0o666))
			must.Succeed(t, os.WriteFile(filepath.Join(dir, output+".78.counters"), []byte("notes"), 0o666))
			stay := append(other.files("", ""), " "+output+".77.prof", "? "+output+".78.counters")
			var before run
			for i := range 4 {
				now := run{name: fmt.Sprint(i), id: fmt.Sprint("pmix:", i), output: output, hour: i + 1,
					size: 1 + r.IntN(6), phases: r.IntN(4), slurm: []string{"", "", "", "7"}[r.IntN(4)]}
				switch r.IntN(5) {
				case 0:
					now.dead = []int{r.IntN(now.size)}
				case 1:
					now.phases, now.lost = now.phases+1, []int{r.IntN(now.size)}
				}
				now.store(t, dir, "", 1+r.IntN(4))
				if i > 0 {
					stay = append(stay, before.moved()...)
				}
				expect(t, dir, stay, now.files("", ""))
				before = now
			}
		}
	})
}

func TestLaunchAndRestartTellRunsApart(t *testing.T) {
	dir := t.TempDir()
	runs := []run{{name: "a"}, {name: "b", restart: "1"}, {name: "c", launch: "0badcafe"}, {name: "d"}}
	for i := range runs {
		r := &runs[i]
		r.id, r.slurm, r.output, r.size, r.hour = "slurm:7.0", "7", "output", 2, i
		r.store(t, dir, "", 2)
	}
	expect(t, dir, runs[0].moved(), runs[1].moved(), runs[2].moved(), runs[3].files("", ""))
}

func TestRunsWithOneIDKeepFoldersOfTheirOwn(t *testing.T) {
	dir := t.TempDir()
	var runs []run
	for i, dead := range [][]int{{0}, {1}, nil, nil} {
		runs = append(runs, run{name: fmt.Sprint(i), id: "same", output: "output", size: 3, phases: 2, hour: i, dead: dead})
		runs[i].store(t, dir, "", 3)
	}
	expect(t, dir, runs[0].moved(), runs[1].files("earlier/"+keyOf(runs[1].profile(0, 0)).tag()+"-2", ""),
		runs[2].files("earlier/"+keyOf(runs[2].profile(0, 0)).tag()+"-3", ""), runs[3].files("", ""))
}

func TestJobsAtOnceLoseNothing(t *testing.T) {
	withBothDrafts(t, func(t *testing.T) {
		for range 20 {
			dir := t.TempDir()
			run{name: "old", id: "old", output: "output", size: 4, phases: 2}.store(t, dir, "", 1)
			var jobs sync.WaitGroup
			for _, name := range []string{"a", "b", "c"} {
				jobs.Go(func() { run{name: name, id: name, output: "output", size: 3, phases: 1, hour: 1}.store(t, dir, "", 3) })
			}
			jobs.Wait()
			var owners string
			for _, file := range contents(t, dir) {
				owners += strings.Fields(file)[0]
			}
			if owners != "aaaaaabbbbbbcccccc"+strings.Repeat("old", 12) {
				t.Fatal(contents(t, dir))
			}
		}
	})
}

func TestRunningJobIsLeftAlone(t *testing.T) {
	dir, liveDir := t.TempDir(), t.TempDir()
	a := run{name: "a", id: "a", output: "output", size: 2, phases: 1, lost: []int{0, 1}}
	a.store(t, dir, liveDir, 1)
	lock, err := os.Create(filepath.Join(liveDir, "output"+liveName(a.profile(1, 0))))
	must.Succeed(t, err)
	_, err = lock.WriteString(counters.Magic)
	must.Succeed(t, err)
	must.Succeed(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	b := run{name: "b", id: "b", output: "output", size: 2, phases: 1, lost: []int{0, 1}, hour: 1}
	b.store(t, dir, liveDir, 1)
	expect(t, dir, a.files("", ""), b.files("", fmt.Sprintf("-job-%08x", hash("b"))))
	must.Succeed(t, lock.Close())
}

func TestRerunRightAfterACrash(t *testing.T) {
	dir := t.TempDir()
	a := run{name: "a", id: "a", output: "output", size: 1, dead: []int{0}}
	a.store(t, dir, "", 1)
	must.Succeed(t, os.Chtimes(filepath.Join(dir, "output.0.prof"), time.Now(), time.Now()))
	b := run{name: "b", id: "b", output: "output", size: 1, hour: 1}
	b.store(t, dir, "", 1)
	expect(t, dir, a.moved(), b.files("", ""))
}

func TestSpawnedWorldAndItsParentLeaveEachOther(t *testing.T) {
	dir := t.TempDir()
	parent := run{name: "parent", id: "p", output: "output", size: 1, phases: 1, lost: []int{0}}
	parent.store(t, dir, "", 1)
	_, err := new(Writer).Store(Target{Dir: dir, Stem: "output-spawn-0123abcd", Output: "output"},
		run{name: "child", id: "c", size: 1, hour: 1}.profile(0, 0))
	must.Succeed(t, err)
	parent.lost = nil
	parent.store(t, dir, "", 1)
	expect(t, dir, parent.files("", ""), []string{"child output-spawn-0123abcd.0.prof"})
}

// deadRank puts the counters of a dead rank at path.
func deadRank(t *testing.T, path string) *prof.Profile {
	data, err := os.ReadFile("../counters/testdata/version1-dead.counters")
	must.Succeed(t, err)
	p, err := counters.Decode(data)
	must.Succeed(t, errors.Join(err, os.WriteFile(path, data, 0o666), os.Chtimes(path, p.Run.Start, p.Run.Start)))
	return p
}

func TestDeadRanksCountersMoveWithTheRun(t *testing.T) {
	for _, beside := range []bool{true, false} {
		dir, liveDir := t.TempDir(), t.TempDir()
		if beside {
			liveDir = dir
		}
		dead := deadRank(t, filepath.Join(liveDir, "output.1.4711-1f.counters"))
		want := 1
		for rank := range dead.Run.Size {
			if p := *dead; rank != dead.Rank {
				p.Rank, p.Phase.Flags, p.Flows, p.Comms = rank, 0, nil, nil
				path := filepath.Join(dir, profileName("output", rank))
				must.Succeed(t, errors.Join(os.WriteFile(path, prof.Marshal(&p), 0o666), os.Chtimes(path, p.Run.Start, p.Run.Start)))
				want++
			}
		}
		p := run{name: "new", id: "new", size: 1}.profile(0, 0)
		p.Run.Start = dead.Run.Start.Add(time.Hour)
		_, err := new(Writer).Store(Target{Dir: dir, Stem: "output", Output: "output", LiveDir: liveDir}, p)
		must.Succeed(t, err)
		if !beside {
			want--
		}
		if moved := contents(t, filepath.Join(dir, "earlier")); len(moved) != want {
			t.Errorf("moved %q, want %d files", moved, want)
		}
	}
}

func TestProfileTakesThePlaceOfItsSnapshot(t *testing.T) {
	dir := t.TempDir()
	p := deadRank(t, filepath.Join(dir, "x.1.counters"))
	var w Writer
	for _, flags := range []prof.Flags{prof.CutShort, 0, prof.CutShort} {
		p.Phase.Flags = flags
		_, err := w.Store(Target{Dir: dir, Stem: "x", Durable: true}, p)
		must.Succeed(t, err)
		expect(t, dir, []string{p.Run.Command + " x.1.prof"})
	}
	if readWhole(filepath.Join(dir, "x.1.prof")).CutShort() {
		t.Error("a whole profile gave way to one that is cut short")
	}
}

func TestErrorsTellTheirCause(t *testing.T) {
	dir, p := t.TempDir(), run{name: "a", size: 1}.profile(0, 0)
	must.Succeed(t, os.Mkdir(filepath.Join(dir, "x.0.prof"), 0o777))
	for folder, want := range map[string]error{dir: syscall.EISDIR, dir + "/absent": syscall.ENOENT} {
		if _, err := new(Writer).Store(Target{Dir: folder, Stem: "x"}, p); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	expect(t, dir)
}

func TestOnlyDeadWritersDraftsAreSwept(t *testing.T) {
	dir := t.TempDir()
	const locked, old = ".gomon-999999999-2.tmp", ".gomon-1-3.tmp"
	living := fmt.Sprintf(".gomon-%d-1.tmp", os.Getpid())
	for _, name := range []string{".gomon-999999999-1.tmp", "output.0.prof.999999999.tmp", old, locked, living, "notes.999999999.tmp"} {
		must.Succeed(t, os.WriteFile(filepath.Join(dir, name), []byte("#"), 0o666))
	}
	must.Succeed(t, os.Chtimes(filepath.Join(dir, old), epoch, epoch))
	lock, err := os.Open(filepath.Join(dir, locked))
	must.Succeed(t, err)
	must.Succeed(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	a := run{name: "a", output: "output", size: 1}
	a.store(t, dir, "", 1)
	expect(t, dir, a.files("", ""), []string{"? " + locked, "? " + living, "? notes.999999999.tmp"})
	must.Succeed(t, lock.Close())
}

func TestRecoverersAndAKeeperAtOnce(t *testing.T) {
	withBothDrafts(t, func(t *testing.T) {
		for range 100 {
			target := Target{Dir: t.TempDir(), Stem: "output", Output: "output"}
			run{name: "a", id: "a", output: "output", size: 1, dead: []int{0}}.store(t, target.Dir, "", 1)
			p := run{name: "b", id: "b", size: 1, dead: []int{0}, hour: 1}.profile(0, 0)
			var writers sync.WaitGroup
			errs := make([]error, 3)
			writers.Go(func() { _, errs[0] = Recover(target, p, t.Logf) })
			writers.Go(func() { _, errs[1] = Recover(target, p, t.Logf) })
			writers.Go(func() { _, errs[2] = new(Writer).Store(target, p) })
			writers.Wait()
			must.Succeed(t, errors.Join(errs...))
			if got := contents(t, target.Dir); len(got) != 2 || got[0][0] != 'a' || got[1] != "b output.0.prof" {
				t.Fatal(got)
			}
		}
	})
}

// BenchmarkStore gives the cost of a phase as a multiple of that of writing and renaming.
func BenchmarkStore(b *testing.B) {
	dir, r := b.TempDir(), run{name: "a", size: 2}
	var w Writer
	var stored, plain time.Duration
	for i := 1; b.Loop(); i++ {
		p, start := r.profile(0, i), time.Now()
		_, err := w.Store(Target{Dir: dir, Stem: fmt.Sprint("phase_", i), Output: "output"}, p)
		middle := time.Now()
		if err = errors.Join(err, os.WriteFile(dir+"/draft", prof.Marshal(p), 0o666), os.Rename(dir+"/draft", fmt.Sprint(dir, "/", i))); err != nil {
			b.Fatal(err)
		}
		stored, plain = stored+middle.Sub(start), plain+time.Since(middle)
	}
	b.ReportMetric(float64(stored)/float64(plain), "x-plain")
}
