// Package outdir gives profiles their names in a folder that other runs use too.
//
// [Writer.Store] is for a running job. It moves the files of runs that have ended to earlier/,
// and takes a name with its job's tag if another running job has the plain one. [Recover] is for
// a dead rank, and removes nothing. Writers on many hosts share a folder without communicating:
// a free name is taken by link(2), which only one can win, and a file is renamed or replaced
// only under its lock.
//
// Below earlier/, only repeats of one command are ever pruned.
// A job on another host that has written nothing since this one began looks ended, so
// its phases so far move. Files under a prefix given through MPI_T move only when the
// new run uses that prefix.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// Writer stores profiles. It is safe for concurrent use, and its zero value is ready.
type Writer struct {
	mu      sync.Mutex
	surveys map[surveyKey]*survey
}

// Target says where a profile goes.
type Target struct {
	Dir     string // an existing folder; the same path may lead to another one in the next call
	Stem    string // the file is Stem.<rank>.prof
	Output  string // the whole-run stem if Dir is the run's output folder, else ""
	LiveDir string // the folder of this rank's counter file, or ""
	Durable bool   // on disk on return
}

func (t Target) path(name string) string { return filepath.Join(t.Dir, name) }

func (t Target) earlier(names ...string) string {
	return filepath.Join(t.Dir, Earlier, filepath.Join(names...))
}

// Store writes p atomically and returns the file's name in t.Dir. That has a
// job's tag after the stem if the plain name is another run's.
func (w *Writer) Store(t Target, p *prof.Profile) (name string, err error) {
	// Nothing old goes until there has been room for the new.
	d, err := newDraft(t, p)
	if err != nil {
		return "", err
	}
	defer d.discard()
	s, err := w.survey(t, p, p.Run.Start)
	if err != nil {
		return "", err
	}
	s.makeRoom(t, p)

	for name = range names(t.Stem, p) {
		stored, err := d.take(t.path(name), func(holder *file) (bool, error) {
			switch {
			case holder.Version == 0 && holder.changed.Before(p.Run.Start):
			case !sameProcess(holder.Profile, p):
				return false, nil
			case p.CutShort() && !holder.CutShort() && samePhase(holder.Profile, p):
				return true, nil // the rank died after it had finished
			}
			return true, d.replace(holder.path)
		})
		if err != nil {
			return "", err
		} else if stored {
			break
		}
	}
	if t.Durable {
		if err := flush(t.Dir); err != nil {
			return "", err
		}
	}
	snapshot := t.path(fmt.Sprintf("%s.%d%s", t.Stem, p.Rank, counters.Extension))
	if f, err := describe(snapshot); err == nil && samePhase(f.Profile, p) && !f.Supersedes(p) {
		_ = os.Remove(snapshot) // if it stays, readers count the phase once all the same
	}
	s.prune(t)
	return name, nil
}

// MakeRoom moves the earlier runs as Store does, for a rank that had no keeper.
// Runs that began or wrote since the given time stay.
func (w *Writer) MakeRoom(t Target, p *prof.Profile, since time.Time) {
	if s, err := w.survey(t, p, since); err == nil { // storing p says what is wrong with the folder
		s.makeRoom(t, p)
		s.prune(t)
	}
}

// Recover is Store for the profile of a rank that may be long dead. It replaces
// only an earlier state of the same phase. Of two runs that want one name the
// later gets it, and note is told where the other is.
func Recover(t Target, p *prof.Profile, note func(format string, args ...any)) (name string, err error) {
	d, err := newDraft(t, p)
	if err != nil {
		return "", err
	}
	defer d.discard()
	plain := profileName(t.Stem, p.Rank)
	for name = range names(t.Stem, p) {
		if holder, err := describe(t.path(asideName(t.Stem, p, 0))); name == plain && err == nil && samePhase(holder.Profile, p) {
			continue // it has been set aside before
		}
		isNew := true
		stored, err := d.take(t.path(name), func(holder *file) (bool, error) {
			switch {
			case samePhase(holder.Profile, p):
				isNew = false
				return true, d.update(holder.path, p)
			case name != plain || holder.Run.Start.After(p.Run.Start):
				return false, nil
			}
			aside, err := setAside(t, holder, p.Rank)
			if err != nil {
				return false, err
			}
			note("%s was of an earlier run, which is now in %s", holder.path, aside)
			return true, d.replace(holder.path)
		})
		if err != nil {
			return "", err
		} else if !stored {
			continue
		}
		if name != plain && isNew {
			note("%s is of a later run, so this one goes to %s", t.path(plain), t.path(name))
		}
		break
	}
	if t.Durable { // the profile may be one that was there already
		err = errors.Join(flush(t.path(name)), flush(t.Dir))
	}
	return name, err
}

// setAside gives the holder of a name a second one, with its job's tag.
func setAside(t Target, holder *file, rank int) (path string, err error) {
	owner := *holder.Profile
	owner.Rank = rank // which a file that is not gomon's does not tell
	for try := uint32(0); ; try++ {
		path = t.path(asideName(t.Stem, &owner, try))
		if err := link(holder.path, path); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		if there, held := readWhole(path), readWhole(holder.path); there != nil && held != nil && samePhase(there, held) && !held.Supersedes(there) {
			return path, nil
		}
	}
}

// flush puts a file, or the names in a folder, on the disk.
func flush(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) { // a drop box, which can only be written to
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(syncFile(file), file.Close())
}

func syncFile(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) { // some file systems cannot
		return err
	}
	return nil
}
