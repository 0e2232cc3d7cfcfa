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

// asideName is p's name if another run has the plain one. Its tag is the same for all ranks of the job.
func asideName(stem string, p *prof.Profile, try uint32) string {
	r := &p.Run
	return profileName(fmt.Sprintf("%s-job-%08x", stem, hash(r.Job+r.Launch+r.SlurmJob+r.SlurmTask+r.SlurmRestart)+try), p.Rank)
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
	rankFile = regexp.MustCompile(`(?s)^(.*?)(?:-job-[0-9a-f]{8})?\.(\d{1,8})(?:\.prof|(\.\d+-[0-9a-f]+)?\.counters)$`)
	spawned  = regexp.MustCompile(`-spawn-[0-9a-f]{8}$`)
	notPlain = regexp.MustCompile(`[^\w-]`)
)

// entry is what the name of a file says.
type entry struct {
	name, stem string
	rank       int
	phase      int  // its number, if the stem is that of a numbered phase
	live       bool // a rank's live counters
}

func parseName(name, output string) (e entry, ok bool) {
	match := rankFile.FindStringSubmatch(name)
	if match == nil {
		return e, false
	}
	e = entry{name: name, live: match[3] != ""}
	e.rank, _ = strconv.Atoi(match[2]) // a few digits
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

// runKey is what all ranks of a run have in common.
type runKey struct {
	prof.World
	start int64 // only of a lone rank, which often has no job id
}

func keyOf(p *prof.Profile) runKey {
	key := runKey{World: p.Run.World()}
	if key.Size == 1 {
		key.start = p.Run.Start.UnixMicro()
	}
	return key
}

func (k runKey) hash() uint32 { return hash(fmt.Sprint(k)) }

// tag names the run's folder below earlier/. A rank without a keeper makes the same, in earlier.c.
func (k runKey) tag() string {
	var tag string
	for _, part := range [][2]string{{"slurm", k.SlurmJob}, {"task", k.SlurmTask}, {"restart", k.SlurmRestart}} {
		if part[1] != "" {
			tag += fmt.Sprintf("%s-%.20s-", part[0], part[1])
		}
	}
	return fmt.Sprintf("%s%08x", notPlain.ReplaceAllString(tag, "_"), hash(fmt.Sprintln(k.Job+k.Launch, k.Size, k.start)))
}
