package prof

import (
	"strings"
	"time"
)

// RunSkew is well above the time between the starts of one run's ranks.
const RunSkew = time.Minute

// World is what all ranks of a run have in common. Runs that differ in it are never
// one. Slurm's step is not part of it, since ranks under mpirun differ there.
type World struct {
	Job, Launch, SlurmJob, SlurmTask, SlurmRestart string
	Size                                           int
}

// World returns what the process shares with the other ranks of its run.
func (r Run) World() World {
	return World{r.Job, r.Launch, r.SlurmJob, r.SlurmTask, r.SlurmRestart, r.Size}
}

// HasOwnJob reports whether Job names this run, and not a batch job that may hold many.
func (r Run) HasOwnJob() bool {
	return r.Job != "" && !strings.HasPrefix(r.Job, "pbs:") && !strings.HasPrefix(r.Job, "lsf:")
}
