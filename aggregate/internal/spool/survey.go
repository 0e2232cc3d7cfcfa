// Package spool reads the job files that a site collects: it surveys them, and finds a job by its id.
// An index keeps a digest of each file, so that a file is read only once.
package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sync/errgroup"

	"gomon/aggregate/internal/analysis/survey"
)

// Options shape a survey.
type Options struct {
	By      survey.Grouping
	Top     int    // how many jobs to list by their loss
	Cache   string // the folder for the index; if empty, none is kept
	Release string // of the program; another's index is not used
	Warn    func(format string, args ...any)
}

// Survey adds up the jobs of a spool.
func Survey(dir string, o Options) (*survey.Survey, error) {
	sp, err := list(dir)
	if err != nil {
		return nil, err
	}
	var s *survey.Survey
	use := func(x index) (err error) {
		s, err = sp.tally(x, o)
		return err
	}
	if o.Cache != "" {
		if cache, _ := filepath.Abs(o.Cache); strings.HasPrefix(cache+"/", sp.dir+"/") {
			return nil, fmt.Errorf("the index would be in the spool, which others can write: give --cache a folder outside %s", dir)
		}
		path := indexPath(o.Cache, sp.dir)
		if err = withIndex(path, o.Release, use); err != nil && !errors.Is(err, bolterrors.ErrTimeout) && os.Remove(path) == nil {
			o.Warn("rebuilding the index %s: %v", path, err)
			err = withIndex(path, o.Release, use)
		}
		if err == nil {
			return s, nil
		}
		o.Warn("reading every file, since the index %s is in use or cannot be written: %v", path, err)
	}
	scratch, err := os.MkdirTemp("", "gomon-survey")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	err = withIndex(indexPath(scratch, sp.dir), o.Release, use)
	return s, err
}

// tally adds up what the index holds, in the order of the files, so that each run rounds alike.
func (sp *spool) tally(x index, o Options) (*survey.Survey, error) {
	unread, err := x.sync(sp.files)
	if err != nil {
		return nil, err
	}
	failed, err := sp.readInto(x, unread)
	if err != nil {
		return nil, err
	}
	t, damaged, forbidden := survey.NewTally(o.By, o.Top, userNames{}.of), slices.Clone(sp.damaged), sp.forbidden
	for _, f := range unread {
		if err := failed[f.key]; errors.Is(err, fs.ErrPermission) {
			forbidden++
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			damaged = append(damaged, survey.Damage{File: f.Path, Cause: err.Error()})
		}
	}
	err = x.each(slices.DeleteFunc(slices.Clone(sp.files), func(f file) bool { return failed[f.key] != nil }), func(f file, r record) {
		if r.Digest == nil {
			damaged = append(damaged, survey.Damage{File: f.Path, Cause: r.Damage})
		} else {
			t.Add(f.Path, f.UID, r.Digest)
		}
	})
	slices.SortFunc(damaged, func(a, b survey.Damage) int { return strings.Compare(a.File, b.File) })
	s := t.Survey()
	s.Damaged, s.Forbidden, s.Read = append(s.Damaged, damaged...), forbidden, len(unread)-len(failed)
	return s, err
}

type userNames map[int]string

// of returns the login name, or the number of an account that is gone.
func (names userNames) of(uid int) string {
	if names[uid] == "" {
		names[uid] = strconv.Itoa(uid)
		if account, err := user.LookupId(names[uid]); err == nil {
			names[uid] = account.Username
		}
	}
	return names[uid]
}

func newReaders() *errgroup.Group {
	const maxReaders = 8
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	return &readers
}

// batchBytes of records go into the index at a time, so that a survey that is interrupted keeps its work.
const batchBytes = 4 << 20

// readInto indexes the files, and returns the system errors by key. Those are not indexed, since they may pass.
func (sp *spool) readInto(x index, files []file) (failed map[string]error, err error) {
	failed = map[string]error{}
	for len(files) > 0 {
		var lock sync.Mutex
		readers := newReaders()
		batch, size := map[string][]byte{}, 0
		for full := false; !full && len(files) > 0; files = files[1:] {
			f := files[0]
			readers.Go(func() error {
				value, err := sp.value(f)
				lock.Lock()
				defer lock.Unlock()
				if err != nil {
					failed[f.key] = err
				} else {
					batch[f.key], size = value, size+len(value)
				}
				return nil
			})
			lock.Lock()
			full = size >= batchBytes
			lock.Unlock()
		}
		if err := errors.Join(readers.Wait(), x.put(batch)); err != nil {
			return nil, err
		}
	}
	return failed, nil
}

func (sp *spool) value(f file) ([]byte, error) {
	d, err := sp.digest(f)
	if _, ok := errors.AsType[syscall.Errno](err); ok {
		return nil, err
	} else if err != nil {
		return encode(f, record{Damage: survey.Clip(strings.TrimLeft(strings.TrimPrefix(err.Error(), f.Path), "/: "))})
	}
	return encode(f, record{Digest: d})
}
