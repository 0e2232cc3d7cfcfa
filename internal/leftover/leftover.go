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

	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/packed"
	"gomon/monitor/prof"
)

// snapshotStem starts the name of a finished rank's snapshot, as in monitor/internal/output/live.c.
const snapshotStem = "gomon-spool."

// File is a counter file of site mode.
type File struct {
	Path string
	// IsSole means that the file serves nothing but the spool.
	IsSole bool

	head *prof.Profile
	info os.FileInfo
}

// Job is the files of one run and host.
type Job struct {
	Spool counters.Spool
	Files []File
	key   string
}

// Find returns the jobs that have files of this user in some folders, oldest first. They may still run.
func Find(folders []string) (jobs []*Job) {
	type found struct {
		File
		spool counters.Spool
	}
	var all []found
	for _, folder := range folders {
		paths, _ := counters.List(folder) // it need not exist
		for _, path := range paths {
			if f, spool, ok := describe(path); ok {
				all = append(all, found{f, spool})
			}
		}
	}
	slices.SortFunc(all, func(a, b found) int { return a.head.Run.Start.Compare(b.head.Run.Start) })
	for _, f := range all {
		key := jobfile.KeyOf(jobfile.ForSpool(f.head, f.spool.Executable))
		i := slices.IndexFunc(jobs, func(j *Job) bool { return j.key == key && j.Spool.Folder == f.spool.Folder && j.admits(f.head) })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, &Job{Spool: f.spool, key: key})
		}
		jobs[i].Files = append(jobs[i].Files, f.File)
	}
	return jobs
}

// IsOfSiteMode reports whether a counter file is one that Find would take.
func IsOfSiteMode(path string) bool {
	_, _, ok := describe(path)
	return ok
}

func describe(path string) (f File, spool counters.Spool, ok bool) {
	// A snapshot under any other name is the user's output, stored without a keeper.
	if _, isSnapshot, isCounters := counters.SplitName(filepath.Base(path)); !isCounters || isSnapshot {
		return f, spool, false
	}
	file, err := open(path)
	if err != nil {
		return f, spool, false
	}
	defer file.Close() //nolint:errcheck // only read from
	if f.info, err = file.Stat(); err != nil || !f.info.Mode().IsRegular() || int(f.info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return f, spool, false
	}
	f.head, spool = counters.ReadSpool(file)
	f.Path, f.IsSole = path, spool.IsSole || strings.HasPrefix(filepath.Base(path), snapshotStem)
	return f, spool, f.head != nil
}

func open(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
}

// admits tells runs with one id apart by their starts, and by a rank that comes twice.
func (j *Job) admits(p *prof.Profile) bool {
	first := &j.Files[0].head.Run
	return p.Run.Host == first.Host && p.Run.Start.Sub(first.Start) < prof.RunSkew &&
		!slices.ContainsFunc(j.Files, func(f File) bool { return f.head.Rank == p.Rank && f.head.Process() != p.Process() })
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

// lock also fails for a file that has gone: then someone else has been at the job.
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
		isOld := true
		for _, f := range j.Files {
			isOld = isOld && time.Since(f.info.ModTime()) > maxAge
		}
		if isOld || bytes > maxBytes {
			unlock, err := j.lock()
			if err == nil {
				j.remove()
			}
			unlock()
		} else {
			bytes += j.size()
		}
	}
}

func (j *Job) size() (bytes int64) {
	for _, f := range j.Files {
		bytes += f.info.Size()
	}
	return bytes
}
