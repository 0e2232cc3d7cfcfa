package job

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/internal/recovery"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/load"
	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/outdir"
	"gomon/monitor/prof"
)

// files lists the profiles, host files and counter files where the job puts its own.
func (j *Job) files() map[string]os.FileInfo {
	files := map[string]os.FileInfo{}
	for _, dir := range counters.Folders(filepath.Dir(j.Output)) {
		entries, _ := os.ReadDir(dir) // what cannot be listed shows as missing ranks
		for _, entry := range entries {
			_, _, isProfile := prof.SplitName(entry.Name())
			if (isProfile || hostfile.IsName(entry.Name())) && dir == filepath.Dir(j.Output) || strings.HasSuffix(entry.Name(), counters.Extension) {
				if info, err := entry.Info(); err == nil {
					files[filepath.Join(dir, entry.Name())] = info
				}
			}
		}
	}
	return files
}

// newFiles returns those with the extension that were made since the job began.
// Comparing with the listing before needs no agreement between clocks.
func (j *Job) newFiles(extension string) []string {
	files := j.files()
	maps.DeleteFunc(files, func(path string, info os.FileInfo) bool {
		old := j.before[path]
		return filepath.Ext(path) != extension || old != nil && os.SameFile(old, info) && old.ModTime().Equal(info.ModTime())
	})
	return slices.Sorted(maps.Keys(files))
}

// couldOwn reports whether the process that wrote p may be one of the job's.
func (j *Job) couldOwn(p *prof.Profile) bool {
	skew := time.Minute
	if host, _ := os.Hostname(); host == p.Run.Host { // on an error it is just less strict
		skew = time.Millisecond
	}
	return p.Version > 0 && p.Run.Start.After(j.started.Add(-skew))
}

func (j *Job) ownCounters() ([]*counters.File, []error) {
	files, errs := counters.ReadAll(j.newFiles(counters.Extension))
	return slices.DeleteFunc(files, func(f *counters.File) bool {
		// The phases that are kept as snapshots have prefixes of their own.
		isPhase := f.Phase.Index > 0 && filepath.Dir(f.Path) == filepath.Dir(j.Output)
		return !j.couldOwn(f.Profile) || f.Phase.Prefix != j.Output && !isPhase
	}), errs
}

// Collect recovers the job's dead ranks on this host, and returns the runs that
// it recorded. The runs hold what could be read, even if there is an error.
func (j *Job) Collect(note func(format string, args ...any)) ([]*aggregate.Run, error) {
	files, errs := recovery.AfterDeaths(j.ownCounters)
	var paths, recovered []string
	r := recovery.Recovery{Dir: filepath.Dir(j.Output), Note: note}
	var writer outdir.Writer
	stem := filepath.Base(j.Output)
	for _, f := range files {
		path := ""
		if !f.Live {
			writer.MakeRoom(outdir.Target{Dir: r.Dir, Stem: stem, Output: stem, LiveDir: filepath.Dir(f.Path)}, f.Profile, j.started)
			var err error
			path, err = r.Recover(f)
			errs = append(errs, err)
		}
		if path == "" {
			paths = append(paths, f.Path)
		} else {
			recovered = append(recovered, filepath.Base(path))
		}
	}
	if recovered != nil {
		note("recovered from the counter files: %s", units.Abridge(recovered))
	}
	paths = append(paths, j.newFiles(hostfile.Extension)...)
	loader := load.Loader{Warn: note}
	profiles, readErr := j.load(loader, paths)
	if len(profiles) == 0 {
		return nil, errors.Join(append(errs, readErr)...)
	}
	// The files that recovery moved aside look new, but their runs are not.
	runs, err := loader.Runs(slices.DeleteFunc(profiles, func(p aggregate.Profile) bool { return !j.couldOwn(p.Profile) }))
	return slices.DeleteFunc(runs, func(run *aggregate.Run) bool {
		return run.Whole != nil && run.Whole.Prefix != j.Output
	}), errors.Join(append(errs, readErr, err)...)
}

// load reads the job's profiles and the given counter and host files. One of those may go
// at any moment, but only once its profile is there, so it then looks again.
func (j *Job) load(loader load.Loader, counterFiles []string) ([]aggregate.Profile, error) {
	isGone := func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, os.ErrNotExist)
	}
	for {
		counterFiles = slices.DeleteFunc(counterFiles, isGone)
		paths := slices.Concat(counterFiles, j.newFiles(".prof"))
		if len(paths) == 0 {
			return nil, nil
		}
		if profiles, err := loader.Profiles(paths); !slices.ContainsFunc(counterFiles, isGone) {
			return profiles, err
		}
	}
}
