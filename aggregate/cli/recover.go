package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"gomon/aggregate/internal/recovery"
	"gomon/aggregate/internal/units"
	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/jobfile"
	"gomon/monitor/outdir"
)

var folderOperands = operands{"[DIR...]", "", `A DIR is a folder of counter files or host files, or one such file. Without any,
monagg looks where the shim keeps them on this host: in prof (or the folder of
GOMON_OUTPUT), GOMON_LIVE_DIR, /tmp/gomon-UID and /dev/shm/gomon-UID.`}

const recoverExamples = `
  monagg recover prof                               writes prof/output.0.prof, ...
  srun --ntasks-per-node 1 monagg recover -o prof   collects from every node of a cluster
  monagg recover /shared/gomon                      deposits what jobs left for that spool
  monagg recover -o prof run.job                    writes the profiles of a job file
`

func setupRecover(flags *pflag.FlagSet) func(*App, []string) error {
	var r recovery.Recovery
	flags.StringVarP(&r.Dir, "output", "o", "", "write the profiles into `DIR`, not beside the counter files")
	flags.BoolVar(&r.Keep, "keep", false, "keep the counter files")
	return func(a *App, dirs []string) error {
		r.Note = a.say
		named := len(dirs) > 0
		var unpacking []error
		jobFiles := 0
		for _, path := range dirs {
			isPacked, err := a.recoverJobFiles(&r, path)
			if unpacking = append(unpacking, err); isPacked {
				jobFiles++
			}
		}
		dirs = slices.DeleteFunc(orDefaultFolders(dirs), jobfile.Is)
		if named && len(dirs) == 0 {
			return errors.Join(unpacking...)
		}
		var others []string
		files, errs := recovery.AfterKills(func() ([]*counters.File, []error) {
			files, errs := counters.ReadAll(slices.DeleteFunc(slices.Clone(dirs), hostfile.IsName))
			others = nil
			return slices.DeleteFunc(files, func(f *counters.File) bool {
				other := !named && !isMeantFor(f, filepath.Dir(outputPrefix())) && (r.Dir == "" || !isMeantFor(f, r.Dir))
				if other && !f.Live {
					others = append(others, f.Path)
				}
				return other
			}), errs
		})
		for _, dir := range append(dirs, r.Dir) {
			outdir.Sweep(dir)
		}
		left, err := a.depositLeftovers(dirs, r.Keep)
		r.Deposited = left.deposited
		found := len(files) + len(errs) + left.jobs + jobFiles
		errs = append(slices.Concat(errs, unpacking), err)
		others = slices.DeleteFunc(others, func(path string) bool { return left.sole[path] })
		var live []string
		for _, f := range files {
			if f.Live {
				live = append(live, f.Path)
				continue
			}
			// With -o the user wants profiles of the ranks that died, even if their jobs asked for none.
			if left.sole[f.Path] && (r.Dir == "" || !f.CutShort()) {
				continue
			}
			path, err := r.Recover(f)
			if errs = append(errs, err); path != "" {
				errs = append(errs, a.printRecovered(path))
			}
		}
		hosts, err := r.RecoverHosts(append(dirs, r.Dir), files)
		errs, live = append(errs, err, a.printRecovered(hosts.Stored...)), append(live, hosts.Running...)
		if others != nil {
			a.say("left, as their runs write to other folders (name them to recover them): %s", units.Abridge(others))
		} else if found+hosts.Found == 0 {
			a.say("nothing to recover: no counter files in %s", placesText(dirs))
		}
		if !r.Keep {
			errs = append(errs, counters.RemoveEmpty(dirs))
		}
		if live != nil {
			a.say("skipped, as their ranks are still running: %s", units.Abridge(live))
		}
		return errors.Join(errs...)
	}
}

func (a *App) printRecovered(paths ...string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, a.print("Recovered "+units.Printable(path)+"\n"))
	}
	return err
}

// isMeantFor reports whether f lies in dir, or its run may have written there.
// A rank does not record where a relative prefix starts from.
func isMeantFor(f *counters.File, dir string) bool {
	output := filepath.Dir(f.Phase.Prefix)
	if isAmong(dir, []string{filepath.Dir(f.Path), output}) {
		return true
	}
	dir, _ = filepath.Abs(dir)
	return dir == output || !filepath.IsAbs(output) && (strings.HasPrefix(output, ".") || strings.HasSuffix(dir, "/"+output))
}

// outputPrefix returns the prefix that the shim would give the whole-run files.
func outputPrefix() string {
	prefix := cmp.Or(os.Getenv("GOMON_OUTPUT"), "prof/")
	if strings.HasSuffix(prefix, "/") {
		return prefix + "output"
	}
	return prefix
}

func orDefaultFolders(dirs []string) []string {
	if len(dirs) > 0 {
		return dirs
	}
	return counters.Folders(filepath.Dir(outputPrefix()))
}

func placesText(dirs []string) string {
	return cmp.Or(strings.Join(dirs, ", "), filepath.Dir(outputPrefix()))
}
