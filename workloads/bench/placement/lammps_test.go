//go:build matrix

package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// With this map, block order cuts the box into four slabs along its finest axis.
func TestLAMMPSMelt(t *testing.T) {
	melt, err := os.ReadFile(examples + "melt/in.melt")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, dir, "in.melt", "processors 2 2 4 map xyz\n"+string(melt))
	run := mpitest.Run(t, mpitest.Job{MPI: launch.OpenMPI, Ranks: 16, Dir: dir, Env: []string{"OMP_NUM_THREADS=1"}, Args: []string{"lmp", "-in", "in.melt"}})
	placed := run.Monagg(t, strings.Fields("place --kind p2p --nodes 4 --ranks-per-node 4 --format json prof")...)
	var plan struct{ Block, After struct{ Share float64 } }
	if err := json.Unmarshal([]byte(placed.Stdout), &plan); err != nil {
		t.Fatal(err)
	}
	if t.Log(placed.Stderr); math.Abs(plan.Block.Share-0.68) > 0.01 || math.Abs(plan.After.Share-0.32) > 0.01 {
		t.Errorf("got %+v, want about 68%% and 32%%", plan)
	}
}
