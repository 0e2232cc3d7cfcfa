package pop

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
		var sums Sums
		var wall, inMPI, work, longest float64
		ranks := 1 + random.IntN(6)
		for range ranks {
			ownWall := upTo(time.Second)
			trueMPI, margin := upTo(ownWall), upTo(ownWall/4)
			sums.Add(ownWall, min(max(trueMPI-margin+upTo(2*margin), 0), ownWall), margin)
			ownWork := (ownWall - trueMPI).Seconds()
			wall, longest = max(wall, ownWall.Seconds()), max(longest, ownWork)
			inMPI, work = inMPI+trueMPI.Seconds()/float64(ranks), work+ownWork/float64(ranks)
		}
		holds := func(name string, result func() (float64, float64), truth float64) {
			if seconds, margin := result(); math.Abs(seconds-truth) > margin+1e-12 {
				t.Fatalf("trial %d: %s is %g ± %g, and in truth %g", trial, name, seconds, margin, truth)
			}
		}
		holds("the mean time in MPI", sums.MeanMPI, inMPI)
		holds("the mean work", sums.MeanWork, work)
		holds("the longest work", sums.LongestWork, longest)
		if sums.Wall() != wall || sums.CertainWork() > longest+1e-12 {
			t.Fatalf("trial %d: wall time %g and work of at least %g; in truth %g and %g", trial, sums.Wall(), sums.CertainWork(), wall, longest)
		}
	}
}
