package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/load"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

func isJobOrSpool(path, key string) bool {
	return jobfile.Is(path) || holdsOnlyJobs(path) && (key != "" || load.HasProfiles(path) || hasDays(path))
}

// mergeJob joins the ranks of a job file, or of one job in a spool. It writes into the folder
// that archive --unpack would make, since a spool is not the user's to write in.
func (a *App) mergeJob(path, key string) error {
	paths, key, err := a.inSpool([]string{path}, key)
	if err != nil {
		return err
	}
	runs, err := load.Loader{Warn: a.warn, KeepExtensions: true}.Load(paths)
	if err != nil {
		return hintAtSpool(paths, err)
	}
	if key == "" && len(runs) > 1 {
		a.listRuns(runs)
		return fmt.Errorf("%s holds %d runs, so nothing was written: choose one with --run", path, len(runs))
	}
	run, err := findRun(runs, key)
	if err != nil {
		return err
	}
	job := filepath.Dir(run.All()[0].Profiles[0].File)
	if run.Origin != aggregate.Gomon {
		return fmt.Errorf("%[1]s holds files of Open MPI's monitor: take them out with monagg archive --unpack %[1]s", job)
	}
	dir := strings.TrimSuffix(filepath.Base(job), jobfile.Extension)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() { // a job file without the extension
		dir += ".merged"
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	a.warnIfUnfinished(run)
	taken := map[string]bool{}
	for _, phase := range run.All() {
		a.warnOf(phase)
		name := filepath.Base(phase.Profiles[0].Phase.Prefix)
		for taken[name] { // prefixes may differ in their folders only
			name += fmt.Sprint("_", phase.Profiles[0].Phase.Index)
		}
		taken[name] = true
		if err := a.writeJoined(filepath.Join(dir, name+".prof"), phase.Profiles); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) writeJoined(path string, profiles []aggregate.Profile) error {
	if _, _, ok := prof.SplitName(path); ok {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s may be a rank's own file, and the merge would overwrite it: move it", path)
		}
	}
	if err := export.WriteFile(path, func(out io.Writer) error {
		for _, p := range profiles {
			if _, err := out.Write(prof.Marshal(p.Profile)); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return a.print("Building " + units.Printable(path) + "\n")
}
