package stats_test

import (
	"fmt"

	"gomon/workloads/internal/stats"
)

func Example() {
	sample := stats.Sort([]float64{3, 14, 1, 2})
	fmt.Println("fastest", sample.Percentile(0), "median", sample.Percentile(50), "mean", sample.Mean())
	// Output: fastest 1 median 2.5 mean 5
}
