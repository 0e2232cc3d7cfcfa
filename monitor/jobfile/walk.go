package jobfile

import (
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// maxDepth is how many folders deep a walk goes. A spool needs three.
const maxDepth = 8

// Entry is one job in a spool.
type Entry struct {
	// Path is its file, or the folder of its parts if they were not joined. Where that
	// folder holds several jobs, it is the first part. No two entries have the same.
	Path    string
	UID     int       // the owner of its files
	Size    int64     // of them all
	Changed time.Time // the latest; a job that still runs changes

	spool string
	files []string // below it
}

// Files returns the path of its file, or those of its parts.
func (e Entry) Files() (paths []string) {
	for _, name := range e.files {
		paths = append(paths, filepath.Join(e.spool, name))
	}
	return paths
}

// Read is [Read] for a job in a spool, which may be in parts. If they were
// joined or replaced since the walk, the error is [fs.ErrNotExist].
func (e Entry) Read(visit func(Member) error) (all Header, err error) {
	for _, name := range e.files {
		file, err := openRecord(e.spool, name, e.UID)
		if err != nil {
			return Header{}, err
		}
		h, err := Read(file, file.Name(), visit)
		if release(file); err != nil {
			return Header{}, err
		}
		all.Add(h)
	}
	return all, nil
}

// Walk yields each job below a folder once, and an error for each folder that it
// cannot list. It opens no file and follows no link.
func Walk(spool string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		dir, err := openSpool(spool)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer release(dir)
		w := walker{spool: spool, yield: yield, joined: map[owned]bool{}, parts: map[owned]map[string]Entry{}}
		w.walk(dir, "", maxDepth)
		w.yieldParts()
	}
}

type owned struct {
	uid  int
	name string
}

type walker struct {
	spool   string
	yield   func(Entry, error) bool
	stopped bool
	joined  map[owned]bool             // by day and name
	parts   map[owned]map[string]Entry // by key, then by name
}

// emit yields, unless the caller has left its loop.
func (w *walker) emit(e Entry, err error) { w.stopped = w.stopped || !w.yield(e, err) }

func (w *walker) walk(dir *os.File, at string, depth int) {
	names, err := namesIn(dir)
	w.report(err)
	// Parts come first: those that are joined meanwhile are then found as a file.
	if i := slices.Index(names, partsFolder); i > 0 {
		names[0], names[i] = names[i], names[0]
	}
	for _, name := range names {
		if w.stopped {
			return
		}
		var info unix.Stat_t
		below := path.Join(at, name)
		switch err := unix.Fstatat(int(dir.Fd()), name, &info, unix.AT_SYMLINK_NOFOLLOW); {
		case err != nil:
			w.report(&fs.PathError{Op: "stat", Path: filepath.Join(dir.Name(), name), Err: err})
		case info.Mode&unix.S_IFMT == unix.S_IFDIR && depth > 0:
			folder, err := openFolder(dir, name)
			if w.report(err); err == nil {
				w.walk(folder, below, depth-1)
				release(folder)
			}
		case info.Mode&unix.S_IFMT == unix.S_IFREG && strings.HasSuffix(name, Extension):
			w.found(dir.Name(), name, Entry{filepath.Join(w.spool, below), int(info.Uid), info.Size, time.Unix(info.Mtim.Unix()), w.spool, []string{below}})
		}
	}
}

// report leaves out what was removed during the walk.
func (w *walker) report(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.emit(Entry{}, err)
	}
}

func (w *walker) found(dir, name string, e Entry) {
	if filepath.Base(filepath.Dir(dir)) == partsFolder {
		key := owned{e.UID, filepath.Base(dir)}
		if w.parts[key] == nil {
			w.parts[key] = map[string]Entry{}
		}
		w.parts[key][name] = e
		return
	}
	w.joined[owned{e.UID, filepath.Base(dir) + "/" + name}] = true
	w.emit(e, nil)
}

func (w *walker) yieldParts() {
	var entries []Entry
	for key, files := range w.parts {
		jobs := jobsOf(slices.Collect(maps.Keys(files)))
		for _, parts := range jobs {
			if day, name := parts[0].joined(key.name); w.joined[owned{key.uid, day + "/" + name}] {
				continue
			}
			e := files[parts[0].String()]
			if len(jobs) == 1 {
				e.Path = filepath.Dir(e.Path)
			}
			for _, p := range parts[1:] {
				more := files[p.String()]
				e.Size, e.files = e.Size+more.Size, append(e.files, more.files...)
				if more.Changed.After(e.Changed) {
					e.Changed = more.Changed
				}
			}
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	for _, e := range entries {
		w.emit(e, nil)
	}
}
