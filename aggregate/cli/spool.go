package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gomon/aggregate/internal/spool"
	"gomon/aggregate/load"
	"gomon/monitor/jobfile"
)

func isJobName(path string) bool { return strings.HasSuffix(path, jobfile.Extension) }

// holdsOnlyJobs is true of a spool and of each folder in it: the ranks' own files are not there.
func holdsOnlyJobs(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return false
	}
	files, _ := load.Files([]string{path}) // it may have none
	return !slices.ContainsFunc(files, func(file string) bool { return !isJobName(file) })
}

// inSpool returns the files of the job that the key of --run names in a spool, and no key.
// Other paths come back as they are, with the key that chooses among their runs.
func (a *App) inSpool(paths []string, key string) ([]string, string, error) {
	if key == "" || len(paths) != 1 || !holdsOnlyJobs(paths[0]) {
		return paths, key, nil
	}
	jobs, err := spool.Find(paths[0], key, spool.Options{Cache: defaultCache(), Release: a.Version})
	switch {
	case err != nil:
		return nil, "", err
	case len(jobs) == 1:
		return jobs[0].Files(), "", nil
	case len(jobs) > 1:
		a.listJobs(jobs)
		return nil, "", fmt.Errorf("%d jobs have the id %q, as the steps of a Slurm job do: name the path of one, without --run", len(jobs), key)
	case load.HasProfiles(paths[0]): // it may be a run's number, or the start of an id
		return paths, key, nil
	}
	return nil, "", fmt.Errorf("%s has no profiles, and no job below it that you may read has the id %q", paths[0], key)
}

func (a *App) listJobs(jobs []jobfile.Entry) {
	const shown = 20
	for _, job := range jobs[:min(len(jobs), shown)] {
		if h, err := job.Read(nil); err == nil {
			a.say("  %s: %s, world of %d, started %s", job.Path, filepath.Base(h.Executable), h.Size, h.Start.UTC().Format(time.RFC3339))
		}
	}
	if len(jobs) > shown {
		a.say("  and %d more", len(jobs)-shown)
	}
}

// hintAtSpool explains why a spool could not be loaded as a whole.
func hintAtSpool(paths []string, err error) error {
	if err != nil && len(paths) == 1 && !load.HasProfiles(paths[0]) && hasDays(paths[0]) {
		return fmt.Errorf("%w; if it is a spool, name a job with --run and an id from monagg survey", err)
	}
	return err
}

// hasDays knows a spool, and a user's folder in it, by the folders that hold the jobs.
func hasDays(dir string) bool {
	const day = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
	own, _ := filepath.Glob(filepath.Join(dir, day)) // a name that is no pattern goes without the hint
	if own != nil {
		return true
	}
	users, _ := filepath.Glob(filepath.Join(dir, "*", day))
	return users != nil
}
