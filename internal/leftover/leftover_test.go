package leftover

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/jobfile"
)

const day = 24 * time.Hour

// leave makes a snapshot of a rank of the fixture's job, which has run again so long ago.
func leave(t *testing.T, dir string, rank int, age time.Duration) string {
	t.Helper()
	data, then := []byte(must.Read(t, "../../monitor/counters/testdata/version3-dead.counters")), time.Now().Add(-age)
	binary.LittleEndian.PutUint32(data[20:], uint32(rank))
	binary.LittleEndian.PutUint64(data[32:], uint64(then.UnixNano()))
	path := filepath.Join(dir, fmt.Sprintf("%s%d.1-%x.counters", snapshotStem, rank, then.UnixNano()))
	must.Succeed(t, os.WriteFile(path, data, 0o600))
	must.Succeed(t, os.Chtimes(path, then, then))
	return path
}

func sizesOf(jobs []*Job) (sizes []int) {
	for _, j := range jobs {
		sizes = append(sizes, len(j.Files))
	}
	return sizes
}

func TestRunsWithOneIDAreFoundApart(t *testing.T) {
	dir := t.TempDir()
	leave(t, dir, 2, time.Hour)
	for _, age := range []time.Duration{2 * time.Second, time.Second} {
		leave(t, dir, 0, age)
		leave(t, dir, 1, age)
	}
	if got := sizesOf(Find([]string{dir})); !slices.Equal(got, []int{1, 2, 2}) {
		t.Errorf("the jobs have %v files", got)
	}
}

func TestAJobWithALockedFileIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	leave(t, dir, 0, 99*day)
	held, err := os.Open(leave(t, dir, 1, 99*day))
	must.Succeed(t, err)
	defer func() { must.Succeed(t, held.Close()) }()
	must.Succeed(t, syscall.Flock(int(held.Fd()), syscall.LOCK_SH))
	jobs := Find([]string{dir})
	jobs[0].Spool.Folder = t.TempDir()
	if err := jobs[0].Deposit(new(jobfile.Progress), false); !errors.Is(err, ErrInUse) {
		t.Errorf("its deposit gives %v", err)
	}
	if Prune(jobs, day, 0); !slices.Equal(sizesOf(Find([]string{dir})), []int{2}) {
		t.Error("it was pruned")
	}
}

func TestPruneTakesTheOldest(t *testing.T) {
	for _, c := range []struct {
		maxAge   time.Duration
		maxBytes int64
		kept     int
	}{{9 * day, 1 << 30, 4}, {day + day/2, 1 << 30, 2}, {9 * day, 300_000, 3}, {9 * day, 1, 1}} {
		dir := t.TempDir()
		var newest []string
		for i := range 4 {
			newest = append(newest, leave(t, dir, 0, time.Duration(i)*day))
		}
		Prune(Find([]string{dir}), c.maxAge, c.maxBytes)
		left, err := filepath.Glob(dir + "/*")
		if must.Succeed(t, err); !slices.Equal(left, slices.Sorted(slices.Values(newest[:c.kept]))) {
			t.Errorf("%+v leaves %v", c, left)
		}
	}
}
