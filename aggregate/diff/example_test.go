package diff_test

import (
	"fmt"
	"log"
	"math/big"

	"gomon/aggregate"
	"gomon/aggregate/diff"
)

// A ring that goes round twelve times instead of ten fails a gate of 5%.
func Example() {
	before, err := aggregate.Loader{Warn: log.Printf}.Load([]string{"../testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	after, err := aggregate.Loader{Warn: log.Printf}.Load([]string{"../testdata/ring-longer.prof"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := diff.Compare(diff.Side{Run: before[0]}, diff.Side{Run: after[0]}, diff.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report.Judge(diff.Gate{Limit: big.NewRat(5, 1)})
	rise := report.Gate.Rises[0]
	fmt.Printf("%s: %s %s rose from %s to %s\n", report.Gate.Result, rise.Kind, rise.Metric, rise.A, rise.B)
	// Output:
	// fail: p2p bytes rose from 40960 to 49152
}
