package aggregate_test

import (
	"fmt"
	"log"

	"gomon/aggregate"
	"gomon/aggregate/load"
)

// Each of four ranks sent ten messages of 1 KiB to the next.
func Example() {
	runs, err := load.Loader{Warn: log.Printf}.Load([]string{"load/testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	m, err := runs[0].Total().Matrix(aggregate.Query{View: aggregate.App})
	if err != nil {
		log.Fatal(err)
	}
	for c := range m.Cells() {
		fmt.Printf("%d to %d: %d bytes\n", c.Src, c.Dst, c.Bytes)
	}
	// Output:
	// 0 to 1: 10240 bytes
	// 1 to 2: 10240 bytes
	// 2 to 3: 10240 bytes
	// 3 to 0: 10240 bytes
}

func ExamplePhase_Ranks() {
	runs, err := load.Loader{Warn: log.Printf}.Load([]string{"load/testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	for rank := range runs[0].Total().Ranks() {
		wall, _ := rank.Wall()
		fmt.Println(rank.Number(), rank.Host(), wall)
	}
	// Output:
	// 0 node0 2s
	// 1 node1 2s
	// 2 node0 2s
	// 3 node1 2s
}
