package netpipe_test

import (
	"fmt"

	"gomon/workloads/internal/netpipe"
)

func ExampleOptions_Sizes() {
	options := netpipe.Defaults()
	options.Lower, options.Upper, options.Perturbation = 16, 32, 3
	fmt.Println(options.Sizes())
	// Output: [13 16 19 21 24 27 29 32 35]
}
