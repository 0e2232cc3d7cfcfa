package traffic_test

import (
	"fmt"

	"gomon/workloads/internal/traffic"
)

// A second plan takes the place of the profiles of a monitor that missed a message.
func Example() {
	want, got := traffic.NewPlan(2), traffic.NewPlan(2)
	want.World().Send("MPI_Send", 0, 1, 100, 3)
	got.World().Send("MPI_Send", 0, 1, 100, 2)
	for _, difference := range traffic.Diff(traffic.TallyOf(got), traffic.TallyOf(want)) {
		fmt.Println(difference)
	}
	// Output:
	// rank 0, MPI_Send: got 200 bytes in 2, want 300 in 3
	// rank 0, p2p to 1 on [0-1], size bucket 7: got 0 bytes in 2, want 0 in 3
	// rank 0, p2p to 1 on [0-1]: got 200 bytes in 2, want 300 in 3
}
