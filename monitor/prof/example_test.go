package prof_test

import (
	"fmt"
	"log"
	"strings"

	"gomon/monitor/prof"
)

// Read finds a profile among the other lines of a job's log.
func ExampleRead() {
	const output = "step 1 done\n" +
		"E\t0\t1\t4096 bytes\t4 msgs sent\n" +
		"E\t0\t2\t100 bytes\t1 msgs sent\n"
	profiles, err := prof.Read(strings.NewReader(output), "job.log")
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range profiles {
		for _, f := range p.Flows {
			fmt.Printf("%s from %d to %d: %d bytes\n", f.Kind, p.Rank, f.Peer, f.Bytes)
		}
	}
	// Output:
	// p2p from 0 to 1: 4096 bytes
	// p2p from 0 to 2: 100 bytes
}
