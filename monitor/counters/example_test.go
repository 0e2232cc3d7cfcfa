package counters_test

import (
	"fmt"
	"log"

	"gomon/monitor/counters"
)

// The file of a rank that died still tells what it had called.
func ExampleReadFile() {
	f, err := counters.ReadFile("testdata/version1-dead.counters")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rank %d of %d, live: %t, cut short: %t\n", f.Rank, f.Run.Size, f.Live, f.CutShort())
	for _, c := range f.Calls {
		fmt.Println(c.Function, c.Calls)
	}
	// Output:
	// rank 1 of 3, live: false, cut short: true
	// MPI_Allreduce 1
	// MPI_Get 1
	// MPI_Scan 1
	// MPI_Sendrecv 5
}
