package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestWorkedValues(t *testing.T) {
	// In order: 2 4 4 4 5 5 7 9. The squares about the mean, 5, sum to 32.
	eight := Sort([]float64{9, 4, 5, 2, 4, 7, 4, 5})
	one := Sort([]float64{3})
	for name, c := range map[string]struct{ got, want float64 }{
		"minimum":               {eight.Percentile(0), 2},
		"lower quartile":        {eight.Percentile(25), 4},
		"median":                {eight.Percentile(50), 4.5},
		"upper quartile":        {eight.Percentile(75), 5.5},  // a quarter of the way from 5 to 7
		"99th percentile":       {eight.Percentile(99), 8.86}, // 0.93 of the way from 7 to 9
		"maximum":               {eight.Percentile(100), 9},
		"mean":                  {eight.Mean(), 5},
		"deviation":             {eight.Deviation(), math.Sqrt(32.0 / 7)},
		"deviation far from 0":  {Sort([]float64{1e9 + 1, 1e9 + 2, 1e9 + 3}).Deviation(), 1},
		"median of an odd size": {Sort([]float64{100, 1, 2}).Percentile(50), 2},
		"percentile of one":     {one.Percentile(99.9), 3},
		"deviation of one":      {one.Deviation(), 0},
	} {
		if math.IsNaN(c.got) || math.Abs(c.got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestPercentileOfShuffledRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var values []float64
		for _, n := range random.Perm(1 + random.IntN(500)) {
			values = append(values, float64(n))
		}
		percent := 100 * random.Float64()
		got, want := Sort(values).Percentile(percent), percent*float64(len(values)-1)/100
		if math.Abs(got-want) > 1e-9 {
			t.Errorf("percentile %v of 0 to %d: got %v, want %v", percent, len(values)-1, got, want)
		}
	}
}
