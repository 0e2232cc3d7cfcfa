package aggregate

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// Whatever each rank's true time in MPI is, within its margin, the true results lie within theirs.
func TestMarginsHoldTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most) + 1)) }
	for trial := range 2000 {
		var sums Spent
		var wall, inMPI, work, longest float64
		ranks := 1 + random.IntN(6)
		for range ranks {
			ownWall := upTo(time.Second)
			trueMPI, margin := upTo(ownWall), upTo(ownWall/4)
			sums.Add(RankTime{Wall: ownWall, MPI: min(max(trueMPI-margin+upTo(2*margin), 0), ownWall), Margin: margin})
			ownWork := (ownWall - trueMPI).Seconds()
			wall, longest = max(wall, ownWall.Seconds()), max(longest, ownWork)
			inMPI, work = inMPI+trueMPI.Seconds()/float64(ranks), work+ownWork/float64(ranks)
		}
		for name, c := range map[string]struct {
			Estimate
			truth float64
		}{
			"the mean time in MPI": {sums.InMPI(), inMPI}, "the mean work": {sums.Work(), work}, "the longest work": {sums.LongestWork(), longest},
			"the imbalance": {sums.Imbalance(), longest - work}, "the communication": {sums.Communication(), wall - longest}, "the wall time": {sums.Elapsed(), wall},
		} {
			if math.Abs(c.Seconds-c.truth) > c.Margin+1e-12 {
				t.Fatalf("trial %d: %s is %g ± %g, and in truth %g", trial, name, c.Seconds, c.Margin, c.truth)
			}
		}
	}
}
