package tokenring_test

import (
	"fmt"

	"gomon/workloads/internal/tokenring"
	"gomon/workloads/internal/traffic"
)

func ExampleTraffic() {
	for i, plan := range tokenring.Traffic(4, tokenring.Options{Phases: true, SkipRMA: true}) {
		fmt.Println(tokenring.PhasePrefix(i+1), "has traffic:", len(traffic.TallyOf(plan)) > 0)
	}
	// Output:
	// prof/phase_1 has traffic: true
	// prof/phase_2 has traffic: true
	// prof/phase_3 has traffic: false
}
