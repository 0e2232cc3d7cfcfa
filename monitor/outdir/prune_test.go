package outdir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

func repeat(hour int) run {
	return run{name: "same", id: fmt.Sprint(hour), output: "output", size: 2, phases: 1, hour: hour}
}

// hoursIn gives the hours of the earlier runs, and checks that each has so many files.
func hoursIn(t *testing.T, dir string, files int) (hours []int) {
	t.Helper()
	for _, r := range EarlierRuns(dir) {
		hours = append(hours, int(r.Start.Sub(epoch).Hours()))
		if got := list(r.Folder); len(got) != files {
			t.Errorf("%s has %q", r.Folder, got)
		}
	}
	return hours
}

func span(from, to int) (hours []int) {
	for hour := from; hour < to; hour++ {
		hours = append(hours, hour)
	}
	return hours
}

func TestOnlyRepeatsAreBounded(t *testing.T) {
	const runs = 25
	for name, c := range map[string]struct {
		vary   func(r *run)
		oldest int
	}{
		"repeats":       {func(*run) {}, runs - 1 - maxAlike},
		"of one id":     {func(r *run) { r.id = "" }, runs - 1 - maxAlike},
		"sweep":         {func(r *run) { r.name += r.id }, 0},
		"sweep, one id": {func(r *run) { r.name, r.id = r.name+r.id, "pbs:7" }, 0},
		"requeues":      {func(r *run) { r.restart = r.id }, 0},
		"array":         {func(r *run) { r.task = r.id }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for hour := range runs {
				r := repeat(hour)
				c.vary(&r)
				r.store(t, dir, "", 2)
			}
			if got, want := hoursIn(t, dir, 4), span(c.oldest, runs-1); !slices.Equal(got, want) {
				t.Errorf("kept %v, want %v", got, want)
			}
		})
	}
}

func TestPruningRemovesOnlyWhatItMoved(t *testing.T) {
	dir := t.TempDir()
	folder := func(hour int) string { return filepath.Join(dir, Earlier, keyOf(repeat(hour).profile(0, 0)).tag()) }
	for hour := range 6 {
		if repeat(hour).store(t, dir, "", 1); hour == 1 { // as an older release left it
			must.Succeed(t, os.RemoveAll(filepath.Join(dir, Earlier, indexName)))
		}
	}
	for _, name := range []string{"notes", "output.7.prof"} {
		must.Succeed(t, os.WriteFile(filepath.Join(folder(1), name), []byte("mine"), 0o666))
	}
	worker := repeat(2).profile(1, 0)
	worker.Run.Command = "worker"
	must.Succeed(t, os.WriteFile(filepath.Join(folder(2), "output.1.prof"), prof.Marshal(worker), 0o666))
	must.Succeed(t, os.Rename(folder(3), filepath.Join(dir, Earlier, "baseline")))
	for hour := 6; hour < 26; hour++ {
		repeat(hour).store(t, dir, "", 1)
	}
	if got, want := hoursIn(t, dir, 4), append([]int{0, 2, 3}, span(5, 25)...); !slices.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
	expect(t, folder(1), []string{"? notes", "? output.7.prof"})
}

func TestRepeatsAtOnceLeaveTheLatestWhole(t *testing.T) {
	dir := t.TempDir()
	for hour := range 12 {
		var jobs sync.WaitGroup
		for job := range 4 {
			r := repeat(hour)
			r.id += fmt.Sprint(".", job)
			r.host = r.id
			jobs.Go(func() { r.store(t, dir, "", 2) })
		}
		jobs.Wait()
	}
	repeat(12).store(t, dir, "", 2)
	if got, want := hoursIn(t, dir, 4), slices.Sorted(slices.Values(slices.Repeat(span(7, 12), 4))); !slices.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
}
