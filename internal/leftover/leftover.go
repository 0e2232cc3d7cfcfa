// Package leftover deposits in a site's spool the counters that a host's jobs have left behind.
//
// In site mode a rank's counts stay on its host until the job's record is safe: in its counter file
// if it dies, and in a snapshot if it finishes. Their keeper holds a shared lock on each file
// until then. Whoever can lock all of a job's files takes the keeper's place.
package leftover

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"gomon/internal/packed"
	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

// snapshotStem starts the name of a finished rank's snapshot, as in monitor/internal/output/live.c.
const snapshotStem = "gomon-spool."

// File is a counter file of site mode.
type File struct {
	Path string
	// IsSole means that the file serves nothing but the spool.
	IsSole bool

	head  *prof.Profile // without counts
	spool counters.Spool
	info  os.FileInfo
}

// Job is the files of one run and host.
type Job struct {
	Spool counters.Spool
	Files []File
	key   string
}

// Find returns the jobs that have files of this user in some folders, oldest first. They may still run.
func Find(folders []string) (jobs []*Job) {
	var all []File
	for _, folder := range folders {
		paths, _ := counters.List(folder) // it need not exist
		for _, path := range paths {
			if f, ok := describe(path); ok {
				all = append(all, f)
			}
		}
	}
	slices.SortFunc(all, func(a, b File) int { return a.head.Run.Start.Compare(b.head.Run.Start) })
	recent := map[[2]string][]*Job{} // by key and spool, the jobs that later files can still be of
	for _, f := range all {
		key := jobfile.KeyOf(jobfile.ForSpool(f.head, f.spool.Executable))
		id := [2]string{key, f.spool.Folder}
		recent[id] = slices.DeleteFunc(recent[id], func(j *Job) bool { return !j.isRecent(f.head) })
		if i := slices.IndexFunc(recent[id], func(j *Job) bool { return j.admits(f.head) }); i >= 0 {
			recent[id][i].Files = append(recent[id][i].Files, f)
		} else {
			j := &Job{Spool: f.spool, Files: []File{f}, key: key}
			jobs, recent[id] = append(jobs, j), append(recent[id], j)
		}
	}
	return jobs
}

// IsOfSiteMode reports whether a counter file is one that Find would take.
func IsOfSiteMode(path string) bool {
	_, ok := describe(path)
	return ok
}

func describe(path string) (f File, ok bool) {
	// A snapshot under any other name is the user's output, stored without a keeper.
	if _, isSnapshot, isCounters := counters.SplitName(filepath.Base(path)); !isCounters || isSnapshot {
		return f, false
	}
	file, err := open(path)
	if err != nil {
		return f, false
	}
	defer file.Close() //nolint:errcheck // only read from
	if f.info, err = file.Stat(); err != nil || !f.info.Mode().IsRegular() || int(f.info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return f, false
	}
	f.head, f.spool = counters.ReadSpool(file)
	f.Path, f.IsSole = path, f.spool.IsSole || strings.HasPrefix(filepath.Base(path), snapshotStem)
	return f, f.head != nil
}

func open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
}

// admits tells runs with one id apart by their starts, and by a rank that comes twice.
func (j *Job) admits(p *prof.Profile) bool {
	return p.Run.Host == j.Files[0].head.Run.Host && j.isRecent(p) &&
		!slices.ContainsFunc(j.Files, func(f File) bool { return f.head.Rank == p.Rank && f.head.Process() != p.Process() })
}

func (j *Job) isRecent(p *prof.Profile) bool {
	return p.Run.Start.Sub(j.Files[0].head.Run.Start) < prof.RunSkew
}

// MayBeOf reports whether the job could be the run of a profile from [jobfile.ForSpool].
func (j *Job) MayBeOf(p *prof.Profile) bool { return j.key == jobfile.KeyOf(p) && j.admits(p) }

// ErrInUse means that a job still runs, or that someone else is depositing it.
var ErrInUse = errors.New("its job still runs, or its keeper does")

// Deposit adds the job to its spool, and removes those of its files that serve nothing else, unless they are to be kept.
func (j *Job) Deposit(progress *jobfile.Progress, keep bool) error {
	unlock, err := j.lock()
	defer unlock()
	if err != nil {
		return err
	}
	share := jobfile.Share{Limit: j.Spool.Limit}
	var damage error
	for _, f := range j.Files {
		p, err := f.read()
		if damage = errors.Join(damage, err); err == nil {
			run := packed.Of(jobfile.ForSpool(p, j.Spool.Executable))
			run.HasEnded, share.Runs = true, append(share.Runs, run)
		}
	}
	if share.Runs == nil {
		return damage
	}
	if err := jobfile.NewDeposit(j.Spool.Folder, share.Runs[0].Head, progress).PutLeftover(share); err != nil {
		return fmt.Errorf("%s stays, as the spool cannot take it: %w", j.Files[0].Path, err)
	}
	if damage == nil && !keep {
		j.remove()
	}
	return damage
}

// lock also fails for a file that has gone, as another process has then deposited or pruned the job.
func (j *Job) lock() (unlock func(), err error) {
	var held []*os.File
	unlock = func() {
		for _, file := range held {
			_ = file.Close() // only read from
		}
	}
	for _, f := range j.Files {
		file, err := open(f.Path)
		if err != nil {
			return unlock, ErrInUse
		}
		held = append(held, file)
		if isLive, _ := counters.IsLive(file, 0); isLive || syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			return unlock, ErrInUse
		}
	}
	return unlock, nil
}

// read ends the counts of a dead rank when its file last changed, as [counters.ReadFile] does.
func (f File) read() (*prof.Profile, error) {
	if f.info.Size() > counters.MaxSize {
		return nil, fmt.Errorf("%s: larger than %d bytes, which is the limit", f.Path, counters.MaxSize)
	}
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, err
	}
	p, err := counters.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	p.LastedUntil(f.info.ModTime().UTC().Truncate(time.Microsecond))
	return p, nil
}

func (j *Job) remove() {
	for _, f := range j.Files {
		if f.IsSole {
			_ = os.Remove(f.Path) // if it stays, the next deposit finds its record
		}
	}
}

// Prune bounds what stays on a host while a spool takes nothing. The oldest jobs go first.
func Prune(jobs []*Job, maxAge time.Duration, maxBytes int64) {
	var bytes int64
	for _, j := range slices.Backward(jobs) {
		isOld, size := true, int64(0)
		for _, f := range j.Files {
			isOld = isOld && time.Since(f.info.ModTime()) > maxAge
			size += f.info.Size()
		}
		if !isOld && bytes <= maxBytes {
			bytes += size
			continue
		}
		unlock, err := j.lock()
		if err == nil {
			j.remove()
		}
		unlock()
	}
}
