package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/compat"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/load"
	"gomon/monitor/prof"
)

var mergeOperands = operands{"PREFIX...", "name the profiles to read, such as the prefix prof/phase", `The files PREFIX_N.RANK.prof are joined into PREFIX_N.prof, and PREFIX.RANK.prof
into PREFIX.prof. A folder stands for all the prefixes in it. The ranks' files stay.
Raw counters, in PREFIX.RANK.counters, are joined as the profiles that they stand for.
A job file NAME.job, or a job in a spool, is joined into the folder ./NAME.`}

const mergeExamples = `
  monagg merge prof/phase             writes prof/phase_1.prof, prof/phase_2.prof, ...
  monagg merge prof/output            writes prof/output.prof
  monagg merge --run 2 prof           leaves out the files of other runs
  monagg merge run.job                writes run/output.prof, run/phase_1.prof, ...
  monagg merge --run 4711 /spool      the same for the job that monagg survey shows as 4711
`

func setupMerge(flags *pflag.FlagSet) func(*App, []string) error {
	run := flags.String("run", "", runHelp)
	return func(a *App, prefixes []string) error {
		var merges []compat.Merge
		var jobs []string
		for _, prefix := range prefixes {
			if err := refuseStored(prefix); err != nil {
				return err
			}
			found, err := compat.FindMerges(prefix)
			if len(found) == 0 && isJobOrSpool(prefix, *run) {
				jobs = append(jobs, prefix)
			} else if err != nil {
				return err
			}
			merges = append(merges, found...)
		}
		merges, err := a.checkMerges(merges, *run)
		if err != nil {
			return err
		}
		for _, merge := range merges {
			if err := merge.Write(); err != nil {
				return err
			}
			if err := a.print("Building " + units.Printable(merge.Output) + "\n"); err != nil {
				return err
			}
		}
		for _, job := range jobs {
			if err := a.mergeJob(job, *run); err != nil {
				return err
			}
		}
		return nil
	}
}

// checkMerges reads every part before anything is written, and returns merges
// that each hold one run: the one with the given key, if there is a key.
func (a *App) checkMerges(merges []compat.Merge, key string) ([]compat.Merge, error) {
	if merges == nil {
		return nil, nil
	}
	var files []string
	for _, merge := range merges {
		for _, part := range merge.Parts {
			files = append(files, part.Path)
		}
	}
	// The text is only copied, so any dialect will do.
	runs, err := load.Loader{Warn: a.warn, Dialect: prof.NewDialect}.Load(files)
	if err != nil {
		return nil, err
	}
	if key != "" {
		chosen, err := findRun(runs, key)
		if err != nil {
			return nil, err
		}
		runs = []*aggregate.Run{chosen}
	}
	runOf := runsByFile(runs)
	var kept []compat.Merge
	for _, merge := range merges {
		merge.Parts = slices.DeleteFunc(merge.Parts, func(p compat.Part) bool { return runOf[p.Path] == nil })
		for _, part := range merge.Parts {
			if first := merge.Parts[0].Path; len(runOf[part.Path]) > 1 || runOf[part.Path][0] != runOf[first][0] {
				a.listRuns(runs)
				return nil, fmt.Errorf("%s would join different runs, so nothing was written: choose one with --run, or move the others away", merge.Output)
			}
		}
		if len(merge.Parts) > 0 {
			kept = append(kept, merge)
		}
	}
	// Open MPI's files cannot show that two prefixes are of one run.
	if len(runs) > 1 && slices.ContainsFunc(runs, func(r *aggregate.Run) bool { return r.Origin == aggregate.Gomon }) {
		a.warn("the merged files are of %d different runs", len(runs))
		a.listRuns(runs)
	}
	for _, run := range runs {
		for _, phase := range run.All() {
			a.warnOf(phase)
		}
		a.warnIfUnfinished(run)
	}
	return kept, nil
}

// runsByFile returns the runs that each file has a profile of.
func runsByFile(runs []*aggregate.Run) map[string][]*aggregate.Run {
	byFile := map[string][]*aggregate.Run{}
	for _, run := range runs {
		for _, phase := range run.All() {
			for _, p := range phase.Profiles {
				if !slices.Contains(byFile[p.File], run) {
					byFile[p.File] = append(byFile[p.File], run)
				}
			}
		}
	}
	return byFile
}
