package microbench_test

import (
	"fmt"

	"gomon/workloads/internal/microbench"
)

func ExamplePairs() {
	fmt.Printf("%+v\n", microbench.Pairs(4))
	// Output: [{Sender:0 Receiver:1} {Sender:2 Receiver:3}]
}
