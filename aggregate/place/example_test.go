package place_test

import (
	"fmt"
	"log"

	"gomon/aggregate"
	"gomon/aggregate/place"
)

// A ring of four ranks ran on two nodes in turn, so every message left its node.
func ExamplePlace() {
	runs, err := aggregate.Loader{Warn: log.Printf}.Load([]string{"../testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	m, err := runs[0].Total().Matrix(aggregate.Query{View: aggregate.App})
	if err != nil {
		log.Fatal(err)
	}
	machine, err := place.Shape{}.Machine(m) // the nodes that it ran on
	if err != nil {
		log.Fatal(err)
	}
	plan, err := place.Place(m, machine, place.Options{Metric: aggregate.Bytes})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s bytes left the nodes, and %s would\n", plan.Before().OffNode, plan.After.OffNode)
	// Output:
	// 40960 bytes left the nodes, and 20480 would
}
