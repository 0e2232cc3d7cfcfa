package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/survey"
	"gomon/aggregate/load"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

const (
	// A job whose profiles take more room than maxJob, or one of them more than maxProfile, is known by its header only.
	maxJob, maxProfile = 512 << 20, 32 << 20
	// Only one job of more than largeJob is in memory at a time.
	largeJob = 8 << 20
)

// spool lists the job files below a folder.
type spool struct {
	dir       string // absolute
	files     []file
	damaged   []survey.Damage
	forbidden int

	large sync.Mutex
}

// file is a job's file, or the parts that were not joined into one.
type file struct {
	jobfile.Entry
	key   string // in the index: its path below the spool, and its owner
	stamp stamp
}

// stamp changes when a file does: it is the size and the time.
type stamp [16]byte

func list(dir string) (*spool, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	sp := &spool{dir: dir}
	for e, err := range jobfile.Walk(dir) {
		switch {
		case errors.Is(err, fs.ErrPermission):
			sp.forbidden++
		case err != nil:
			sp.damaged = append(sp.damaged, survey.Damage{File: dir, Cause: err.Error()})
		default:
			f := file{Entry: e, key: fmt.Sprint(strings.TrimPrefix(e.Path, dir), " ", e.UID)}
			binary.BigEndian.PutUint64(f.stamp[:], uint64(e.Size))
			binary.BigEndian.PutUint64(f.stamp[8:], uint64(e.Changed.UnixNano()))
			sp.files = append(sp.files, f)
		}
	}
	return sp, nil
}

func (sp *spool) digest(f file) (d *survey.Digest, err error) {
	job := reading{name: f.Path, large: &sp.large}
	defer func() {
		if job.isLarge {
			sp.large.Unlock()
		}
		if cause := recover(); cause != nil { // no user's file may stop the survey of all
			d, err = nil, fmt.Errorf("monagg failed on it: %v", cause)
		}
	}()
	h, err := f.Read(job.visit)
	if err != nil {
		return nil, err
	}
	if job.profiles == nil {
		return survey.Outline(prof.Run{Command: h.Executable, Library: h.Library, Job: h.Job, Size: h.Size, Start: h.Start}, h.End, h.Ranks, h.Finished < h.Ranks)
	}
	runs, err := load.Loader{}.Runs(job.profiles)
	if err != nil {
		return nil, err
	}
	if len(runs) != 1 || runs[0].Origin != aggregate.Gomon {
		return nil, errors.New("it holds something other than one run under gomon")
	}
	return survey.DigestOf(runs[0])
}

// reading collects a job's profiles of the whole run, or if there are none, those of the phases.
type reading struct {
	name     string
	profiles []aggregate.Profile
	whole    bool
	room     int64 // roughly the bytes of memory that the profiles take

	large   *sync.Mutex
	isLarge bool
}

func (r *reading) visit(m jobfile.Member) error {
	if m.Size > maxProfile || r.room > maxJob {
		r.profiles, r.room = nil, maxJob+1
		return nil
	}
	if !r.isLarge && r.room+m.Size > largeJob {
		r.large.Lock()
		r.isLarge = true
	}
	return jobfile.EachProfile(r.name, func(p *prof.Profile) {
		if whole := p.Phase.Index == 0; whole && !r.whole {
			r.profiles, r.whole, r.room = nil, true, 0
		} else if r.whole && !whole {
			return
		}
		r.profiles = append(r.profiles, aggregate.Profile{Profile: p, File: m.Name})
		r.room, m.Size = r.room+m.Size+int64(unsafe.Sizeof(*p)), 0 // a file can hold many
		for _, c := range p.Comms {                                // the only lists that take far more room than their text
			r.room += int64(len(c.Members)+len(c.Remote)) * int64(unsafe.Sizeof(prof.Span{}))
		}
	})(m)
}
