package survey

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sync/errgroup"
)

// Options shape a survey.
type Options struct {
	By      Grouping
	Top     int    // how many jobs to list by their loss
	Cache   string // the folder for the index; if empty, none is kept
	Release string // of the program; another's index is not used
	Warn    func(format string, args ...any)
}

// Of surveys a spool.
func Of(dir string, o Options) (*Survey, error) {
	spool, err := list(dir)
	if err != nil {
		return nil, err
	}
	var s *Survey
	use := func(x index) (err error) {
		s, err = spool.survey(x, o)
		return err
	}
	if o.Cache != "" {
		if cache, _ := filepath.Abs(o.Cache); strings.HasPrefix(cache+"/", spool.dir+"/") {
			return nil, fmt.Errorf("the index would be in the spool, which others can write: give --cache a folder outside %s", dir)
		}
		path := indexPath(o.Cache, spool.dir)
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
	err = withIndex(indexPath(scratch, spool.dir), o.Release, use)
	return s, err
}

// survey adds up what the index holds, in the order of the files, so that each run rounds alike.
func (sp *spool) survey(x index, o Options) (*Survey, error) {
	unread, err := x.sync(sp.files)
	if err != nil {
		return nil, err
	}
	failed, err := sp.readInto(x, unread)
	if err != nil {
		return nil, err
	}
	t, damaged, forbidden := newTally(o.By, o.Top), slices.Clone(sp.damaged), sp.forbidden
	for _, f := range unread {
		if err := failed[f.key]; errors.Is(err, fs.ErrPermission) {
			forbidden++
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			damaged = append(damaged, Damage{f.Path, err.Error()})
		}
	}
	err = x.each(slices.DeleteFunc(slices.Clone(sp.files), func(f file) bool { return failed[f.key] != nil }), func(f file, r record) {
		if r.Digest == nil {
			damaged = append(damaged, Damage{f.Path, r.Damage})
		} else {
			t.add(f.Path, f.UID, r.Digest)
		}
	})
	slices.SortFunc(damaged, func(a, b Damage) int { return strings.Compare(a.File, b.File) })
	s := t.survey()
	s.Damaged, s.Forbidden, s.Read = append(s.Damaged, damaged...), forbidden, len(unread)-len(failed)
	return s, err
}

// batchBytes of records go into the index at a time, so that a survey that is interrupted keeps its work.
const batchBytes = 4 << 20

// readInto returns the files that the system did not hand over. They are not remembered, since it may next time.
func (sp *spool) readInto(x index, files []file) (failed map[string]error, err error) {
	failed = map[string]error{}
	for len(files) > 0 {
		var lock sync.Mutex
		var readers errgroup.Group
		readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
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
		return encode(f, record{Damage: clip(strings.TrimLeft(strings.TrimPrefix(err.Error(), f.Path), "/: "))})
	}
	return encode(f, record{Digest: d})
}
