package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gomon/aggregate/internal/recovery"
	"gomon/aggregate/internal/units"
	"gomon/internal/leftover"
	"gomon/monitor/jobfile"
)

// leftovers is what became of the counter files that jobs in site mode have left.
type leftovers struct {
	sole, deposited map[string]bool // by path; a sole file serves only the spool
	jobs            int
}

// depositLeftovers takes the jobs in the folders, and those on this host whose spool is one of the folders.
// A file that serves only the spool is removed, unless it is to be kept.
func (a *App) depositLeftovers(dirs []string, keep bool) (o leftovers, err error) {
	o.sole, o.deposited = map[string]bool{}, map[string]bool{}
	others := slices.DeleteFunc(orDefaultFolders(nil), func(dir string) bool { return isAmong(dir, dirs) })
	silent := map[string]bool{}
	for _, job := range leftover.Find(slices.Concat(dirs, others)) {
		isNamed := func(f leftover.File) bool { return isAmong(f.Path, dirs) || isAmong(filepath.Dir(f.Path), dirs) }
		if !slices.ContainsFunc(job.Files, isNamed) && !isAmong(job.Spool.Folder, dirs) {
			continue
		}
		failure := errSilent
		if !silent[job.Spool.Folder] {
			failure = deposit(job, keep)
		}
		if errors.Is(failure, errSilent) {
			silent[job.Spool.Folder], failure = true, fmt.Errorf("%s stays, as %s %w", job.Files[0].Path, job.Spool.Folder, failure)
		}
		for _, f := range job.Files {
			o.sole[f.Path], o.deposited[f.Path] = f.IsSole, failure == nil
		}
		if o.jobs++; failure == nil {
			failure = a.print("Deposited " + units.Printable(job.Spool.Executable+" in "+job.Spool.Folder) + "\n")
		}
		if !errors.Is(failure, leftover.ErrInUse) {
			err = errors.Join(err, failure)
		}
	}
	return o, err
}

const maxSilence = 30 * time.Second

var errSilent = fmt.Errorf("has not answered for %v", maxSilence)

// deposit gives up on a spool that hangs, which would hold up a node's epilog.
func deposit(job *leftover.Job, keep bool) error {
	var progress jobfile.Progress
	done := make(chan error, 1)
	go func() {
		jobfile.DropUmask()
		done <- job.Deposit(&progress, keep)
	}()
	for progress.Silence() < maxSilence {
		select {
		case err := <-done:
			return err
		case <-time.After(time.Second):
		}
	}
	return errSilent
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
			if isJobName(entry.Name()) {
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
		err = errors.Join(err, failure, a.printRecovered(stored...))
	}
	return isPacked, err
}
