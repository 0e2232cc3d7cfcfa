package findings_test

import (
	"fmt"
	"log"

	"gomon/aggregate"
	"gomon/aggregate/findings"
)

// A ring of four ranks ran on two nodes in turn.
func ExampleOf() {
	runs, err := aggregate.Loader{Warn: log.Printf}.Load([]string{"../testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings.Of(runs[0].Total()) {
		fmt.Printf("%s: %s\n", f.Topic, f.Text)
	}
	// Output:
	// Pattern: a ring of 4 ranks, with 100.0% of the p2p and RMA bytes
	// Off node: 100.0% of the bytes (40 KiB) leave their node; monagg place tells whether another placement would do better
}
