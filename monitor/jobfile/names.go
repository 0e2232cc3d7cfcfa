package jobfile

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	partsFolder = "parts"
	// maxSkew is how far apart the hosts of one job may start, by their own clocks.
	maxSkew = 5 * time.Minute
)

// part is the name of one host's file in the folder parts/<key>. A part is open while its ranks run.
type part struct {
	start int64  // in ms since 1970
	host  uint32 // a hash
	rank  int    // any of the host's
	ended int    // the number of its ranks once all have ended, and 0 until then
}

const partLayout = "%d-%x-%d-%d" + Extension

func (p part) String() string { return fmt.Sprintf(partLayout, p.start, p.host, p.rank, p.ended) }

// open returns the name that the part has while its ranks run.
func (p part) open() part { return part{p.start, p.host, p.rank, 0} }

func parsePart(name string) (p part, ok bool) {
	_, _ = fmt.Sscanf(name, partLayout, &p.start, &p.host, &p.rank, &p.ended) // the comparison decides
	return p, p.String() == name
}

// joined returns the day and name of the file of a job whose earliest part is p.
func (p part) joined(key string) (day, name string) {
	start := time.UnixMilli(p.start).UTC()
	return start.Format(time.DateOnly), start.Format("150405.000-") + key + Extension
}

// jobsOf sorts the names in a folder of parts into jobs, each with its earliest part
// first. There is more than one only if a launcher has used an id again.
func jobsOf(names []string) (jobs [][]part) {
	var parts []part
	for _, name := range names {
		if p, ok := parsePart(name); ok {
			parts = append(parts, p)
		}
	}
	slices.SortFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.rank, b.rank), cmp.Compare(b.ended, a.ended))
	})
	// An ended part outdates the open one of the same keeper.
	parts = slices.CompactFunc(parts, func(a, b part) bool { return a.start == b.start && a.rank == b.rank })
	var seen map[int]bool
	for _, p := range parts {
		if jobs == nil || seen[p.rank] || p.start-jobs[len(jobs)-1][0].start > maxSkew.Milliseconds() {
			jobs, seen = append(jobs, nil), map[int]bool{}
		}
		jobs[len(jobs)-1], seen[p.rank] = append(jobs[len(jobs)-1], p), true
	}
	return jobs
}
