package recovery

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/outdir"
	"gomon/monitor/prof"
)

// Hosts is what came of the host files.
type Hosts struct {
	Found   int
	Stored  []string // the new profiles
	Running []string // the files that were left, as their ranks may still run
}

// RecoverHosts stores the ranks that have nothing newer than the host files at paths, each
// a folder or a file. Call it after [Recovery.Recover], with this host's counter files:
// they tell whether its ranks live. Those of another host count as dead once its file is overdue.
func (r *Recovery) RecoverHosts(paths []string, local []*counters.File) (Hosts, error) {
	lives := map[prof.Process]bool{}
	for _, f := range local {
		lives[f.Process()] = f.Live
	}
	files, errs := hostfile.ReadAll(paths)
	result := Hosts{Found: len(files) + len(errs)}
	for _, f := range files {
		dir := cmp.Or(r.Dir, filepath.Dir(f.Path))
		name, _ := hostfile.ParseName(filepath.Base(f.Path)) // ReadAll has checked it
		if slices.ContainsFunc(f.Profiles, func(p *prof.Profile) bool {
			live, known := lives[p.Process()]
			return live || !known && f.WasRunning(p) && !f.IsSilent(time.Now()) && !outdir.IsStored(dir, name.Stem, p)
		}) {
			result.Running = append(result.Running, f.Path)
			continue
		}
		stored, err := r.recoverHost(f, dir, name.Stem)
		result.Stored, errs = append(result.Stored, stored...), append(errs, err)
	}
	return result, errors.Join(errs...)
}

func (r *Recovery) recoverHost(f *hostfile.File, dir, stem string) (stored []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, p := range f.Profiles {
		if outdir.IsStored(dir, stem, p) {
			continue
		}
		name, err := outdir.Recover(outdir.Target{Dir: dir, Stem: stem, Durable: true}, p, r.Note)
		if err != nil {
			return stored, fmt.Errorf("%s stays, as the profile of rank %d cannot be stored: %w", f.Path, p.Rank, err)
		}
		stored = append(stored, filepath.Join(dir, name))
	}
	if stored != nil {
		r.Note("%s was written %s ago, and what its ranks counted after that is missing", f.Path, f.Age(time.Now()).Round(time.Second))
	}
	if !r.Keep {
		if err := os.Remove(f.Path); !errors.Is(err, os.ErrNotExist) {
			return stored, err
		}
	}
	return stored, nil
}
