package outdir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gomon/monitor/prof"
)

// earlierRun is what a survey knows of another run in the folder.
type earlierRun struct {
	key       runKey
	processes map[prof.Process]*process
	steps     map[string]bool // Slurm's
	changed   time.Time       // when it last wrote
	running   bool
	setAside  bool // it has files with a job's tag, which no rerun is meant to replace

	judged, keep bool
	folder       string // its place below earlier/, which exists only if it is kept
}

type process struct {
	current                   bool // it lives, or did after the surveying run began
	numbered, whole, cutShort bool
}

// note takes in one file. If the surveying run has the same id, the current
// processes are taken for its own.
func (r *earlierRun) note(e entry, f *file, current, sameID bool) {
	p := r.processes[f.Process()]
	if p == nil {
		p = &process{}
		r.processes[f.Process()], r.judged = p, false
	}
	if f.changed.After(r.changed) {
		r.changed = f.changed
	}
	p.current = p.current || current
	p.numbered = p.numbered || e.phase > 0
	p.whole = p.whole || f.Phase.Index == 0
	p.cutShort = p.cutShort || f.CutShort()
	r.running = r.running || current && !sameID
	if !p.current {
		r.steps[f.Run.SlurmStep] = true
		r.setAside = r.setAside || e.aside
	}
}

// destination returns the folder that the run's files move to as p's run takes
// their place, or "" if they are to be removed.
func (r *earlierRun) destination(t Target, p *prof.Profile, dead []*file) string {
	if !r.judged {
		r.judged = true
		r.keep = r.keep || r.setAside || r.inOtherJob(&p.Run) || r.wasCutShort(dead)
	}
	if r.folder == "" {
		r.folder = r.findFolder(t)
	}
	if !r.keep { // another host may know better
		info, err := os.Stat(t.path(r.folder))
		r.keep = err == nil && info.IsDir()
	}
	if r.keep {
		return r.folder
	}
	return ""
}

// inOtherJob reports whether the run was of another Slurm job or step than now.
// Under mpirun the ranks on the first host have no step, or that of the shell,
// and the others a new one each time; the answer should be the same for both.
func (r *earlierRun) inOtherJob(now *prof.Run) bool {
	bySrun := strings.HasPrefix(now.Job, "slurm:") || strings.HasPrefix(now.Job, "pmix:slurm.")
	return r.key.slurmJob != now.SlurmJob || r.key.slurmTask != now.SlurmTask ||
		len(r.steps) > 1 || !r.steps[now.SlurmStep] && (bySrun || !r.steps[""])
}

// wasCutShort also weighs the dead ranks' counters that only this host sees, but
// not once a rank is missing: another host may have begun to remove the run.
func (r *earlierRun) wasCutShort(dead []*file) bool {
	ranks := map[int]bool{}
	for id, p := range r.processes {
		if p.current {
			continue
		} else if p.cutShort || p.numbered && !p.whole {
			return true
		}
		ranks[id.Rank] = true
	}
	finished := len(ranks)
	for _, f := range dead {
		if keyOf(f.Profile) == r.key {
			ranks[f.Rank] = true
		}
	}
	return len(ranks) > finished && len(ranks) == r.key.size
}

// findFolder passes over the folders of other runs that had the same id.
func (r *earlierRun) findFolder(t Target) string {
	ranks := map[int]bool{}
	for id, p := range r.processes {
		ranks[id.Rank] = ranks[id.Rank] || !p.current
	}
	first := filepath.Join("earlier", r.key.tag())
	for folder, n := first, 2; ; folder, n = fmt.Sprintf("%s-%d", first, n), n+1 {
		read := map[int]bool{}
		if !slices.ContainsFunc(list(t.path(folder)), func(name string) bool {
			e, ok := parseName(name, t.Output)
			if !ok || !ranks[e.rank] || read[e.rank] {
				return false
			}
			read[e.rank] = true
			f, err := describe(filepath.Join(t.Dir, folder, name))
			return err == nil && f.Version > 0 && r.processes[f.Process()] == nil
		}) {
			return folder
		}
	}
}
