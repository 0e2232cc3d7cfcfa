package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gomon/monitor/prof"
)

// maxAlike is how many runs of one kind stay below earlier/.
const maxAlike = 20

// The index has a folder for each kind of run (see kindOf), which holds an empty folder, START-FOLDER, for each run.
// So pruning reads nothing of other kinds, and skips runs that are not in the index.
// A rank without a keeper has the same index, in prune.c.
const indexName = ".alike"

// kindOf is the same for runs that look like repeats. The tasks of a Slurm array differ, as each has its own input.
func kindOf(p *prof.Profile, output string) string {
	return fmt.Sprintf("%s\n%s\n%d\n%s\n%s", output, p.Run.Command, p.Run.Size, p.Run.SlurmRestart, p.Run.SlurmTask)
}

func (t Target) index(kind string) string {
	return t.earlier(indexName, fmt.Sprintf("%08x", hash(kind)))
}

// startOf sorts as the time does.
func startOf(p *prof.Profile) string { return fmt.Sprintf("%016x", uint64(p.Run.Start.UnixMicro())) }

// addToIndex adds a run if p, which has moved to folder, is of its rank 0.
func (s *survey) addToIndex(t Target, folder string, p *prof.Profile) {
	if p.Rank == 0 {
		kind := kindOf(p, t.Output)
		s.grown[kind] = true
		_ = os.MkdirAll(filepath.Join(t.index(kind), startOf(p)+"-"+filepath.Base(folder)), 0o777) // or the run stays for good
	}
}

// prune removes the oldest runs of the kinds that have grown. It spares those that the
// survey met outside earlier/, since other hosts may still be moving them.
func (s *survey) prune(t Target) {
	s.mu.Lock()
	if len(s.grown) == 0 {
		s.mu.Unlock()
		return
	}
	kinds, moving := s.grown, map[string]bool{}
	s.grown = map[string]bool{}
	for _, run := range s.runs {
		moving[run.destination(t)] = true
	}
	s.mu.Unlock()

	for kind := range kinds {
		kept := 0
		for _, name := range slices.Backward(slices.Sorted(slices.Values(list(t.index(kind))))) {
			start, folder, _ := strings.Cut(name, "-")
			dir := t.earlier(folder)
			if info, err := os.Lstat(dir); err == nil && info.IsDir() {
				if kept++; kept <= maxAlike || moving[dir] {
					continue
				}
				removeRun(t, dir, kind, start)
			}
			_ = os.Remove(filepath.Join(t.index(kind), name)) // last, so that the next run completes an interrupted removal
		}
	}
}

// removeRun removes gomon's files from a folder, unless any is of another kind or run.
func removeRun(t Target, dir, kind, start string) {
	var own []string
	for _, name := range list(dir) {
		profiles, err := headersOf(dir, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(profiles, func(p *prof.Profile) bool {
			return kindOf(p, t.Output) != kind || p.Rank == 0 && startOf(p) != start
		}) {
			return
		} else if profiles != nil {
			own = append(own, name)
		}
	}
	for _, name := range own {
		_ = os.Remove(filepath.Join(dir, name)) // another host may be removing it too
	}
	_ = os.Remove(dir) // it stays if the user has files there
}
