package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gomon/aggregate/recovery"
	"gomon/aggregate/summary"
	"gomon/internal/jobfile"
	"gomon/internal/leftover"
)

// owed is what became of the counters that jobs in site mode have left.
type owed struct {
	sole, deposited map[string]bool // by path
	jobs            int
}

// depositLeftovers takes the jobs in the folders, and those on this host whose spool is one of the folders.
// A file that serves only the spool is removed, unless it is to be kept.
func (a *App) depositLeftovers(dirs []string, keep bool) (o owed, err error) {
	o.sole, o.deposited = map[string]bool{}, map[string]bool{}
	jobs := leftover.Find(dirs)
	for _, job := range leftover.Find(slices.DeleteFunc(orDefaultFolders(nil), func(dir string) bool { return isAmong(dir, dirs) })) {
		if isAmong(job.Spool.Folder, dirs) {
			jobs = append(jobs, job)
		}
	}
	for _, job := range jobs {
		done := make(chan error)
		go func() {
			jobfile.DropUmask()
			done <- job.Deposit(new(jobfile.Progress), keep)
		}()
		failure := <-done
		for _, f := range job.Files {
			o.sole[f.Path], o.deposited[f.Path] = f.IsSole, failure == nil
		}
		if o.jobs++; failure == nil {
			failure = a.print("Deposited " + summary.Printable(job.Spool.Executable+" in "+job.Spool.Folder) + "\n")
		}
		if !errors.Is(failure, leftover.ErrInUse) {
			err = errors.Join(err, failure)
		}
	}
	return o, err
}

func isAmong(dir string, dirs []string) bool {
	info, _ := os.Stat(dir) // what is not there is the same as nothing
	return slices.ContainsFunc(dirs, func(path string) bool {
		other, _ := os.Stat(path)
		return os.SameFile(info, other)
	})
}

// recoverJobFiles writes the profiles of a job file, or of those in a folder, such as a job's parts in a spool.
// Without a folder for them it says that there is no need. It reports whether the path is a job file or has any.
func (a *App) recoverJobFiles(r *recovery.Recovery, path string) (isPacked bool, err error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == jobfile.Extension {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !jobfile.Is(file) }) {
		if isPacked = true; r.Dir == "" {
			a.say("%[1]s is a job file, which needs no recovery: monagg summary %[1]s reads it as it is, and with -o DIR its profiles go there", file)
			continue
		}
		stored, failure := r.Unpack(file)
		for _, path := range stored {
			failure = errors.Join(failure, a.print("Recovered "+summary.Printable(path)+"\n"))
		}
		err = errors.Join(err, failure)
	}
	return isPacked, err
}
