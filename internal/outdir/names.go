package outdir

import (
	"fmt"
	"hash/fnv"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"gomon/monitor/prof"
)

func profileName(stem string, rank int) string { return fmt.Sprintf("%s.%d.prof", stem, rank) }

func hash(text string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(text)) // cannot fail
	return h.Sum32()
}

// asideName has a tag that the ranks of p's job share.
func asideName(stem string, p *prof.Profile, try uint32) string {
	return profileName(fmt.Sprintf("%s-job-%08x", stem, hash(p.Run.Job+p.Run.SlurmJob+p.Run.SlurmTask)+try), p.Rank)
}

// names yields without end the names that p may have, the best first.
func names(stem string, p *prof.Profile) iter.Seq[string] {
	return func(yield func(string) bool) {
		name := profileName(stem, p.Rank)
		for try := uint32(0); yield(name); try++ {
			name = asideName(stem, p, try)
		}
	}
}

var (
	// The name of a profile, a snapshot or a rank's live counters.
	rankFile = regexp.MustCompile(`(?s)^(.*?)(-job-[0-9a-f]{8})?\.(\d{1,8})(?:\.prof|(\.\d+-[0-9a-f]+)?\.counters)$`)
	spawned  = regexp.MustCompile(`-spawn-[0-9a-f]{8}$`)
	notPlain = regexp.MustCompile(`[^\w-]`)
)

// entry is what the name of a file says.
type entry struct {
	name, stem string
	rank       int
	phase      int  // its number, if the stem is that of a numbered phase
	aside      bool // it has a job's tag
	live       bool // a rank's live counters
}

func parseName(name, output string) (e entry, ok bool) {
	match := rankFile.FindStringSubmatch(name)
	if match == nil {
		return e, false
	}
	e = entry{name: name, aside: match[2] != "", live: match[4] != ""}
	e.rank, _ = strconv.Atoi(match[3]) // a few digits
	e.stem, e.phase = splitPhase(match[1], output)
	return e, true
}

// splitPhase gives output for the stems of its numbered phases, and any other as it is.
func splitPhase(stem, output string) (string, int) {
	start := output + "_phase_"
	if output == "output" {
		start = "phase_"
	}
	if digits, found := strings.CutPrefix(stem, start); found && output != "" {
		if n, err := strconv.Atoi(digits); err == nil && n > 0 && strconv.Itoa(n) == digits {
			return output, n
		}
	}
	return stem, 0
}

// runKey is what all ranks of a run have in common. The step is not among it.
type runKey struct {
	job, slurmJob, slurmTask string
	size                     int
	start                    int64 // only of a lone rank, which often has no job id
}

func keyOf(p *prof.Profile) runKey {
	key := runKey{job: p.Run.Job, slurmJob: p.Run.SlurmJob, slurmTask: p.Run.SlurmTask, size: p.Run.Size}
	if key.size == 1 {
		key.start = p.Run.Start.UnixMicro()
	}
	return key
}

func (k runKey) hash() uint32 { return hash(fmt.Sprint(k)) }

// tag names the run's folder below earlier/.
func (k runKey) tag() string {
	var tag string
	if k.slurmJob != "" {
		tag += fmt.Sprintf("slurm-%.20s-", k.slurmJob)
	}
	if k.slurmTask != "" {
		tag += fmt.Sprintf("task-%.20s-", k.slurmTask)
	}
	return fmt.Sprintf("%s%08x", notPlain.ReplaceAllString(tag, "_"), hash(fmt.Sprintln(k.job, k.size, k.start)))
}
