//go:build mpi

package tokenring

// #include "ring.h"
import "C"

import (
	"fmt"

	"gomon/workloads/mpi"
)

// Run runs the workload on 2 or more ranks, and checks all the data that this rank receives.
func Run(options Options) error {
	steps := []func() error{
		func() error { return verdict("the world's ring", C.tokenring_world(worldLaps)) },
		func() error {
			return verdict("the odd ring or the all-to-all", C.tokenring_halves(oddLaps, newMemory(), blockInts))
		},
		func() error {
			if options.SkipRMA {
				return nil
			}
			return verdict("the one-sided operations", C.tokenring_rma(newMemory(), blockInts))
		},
	}
	if options.Phases {
		return runAsPhases(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func runAsPhases(steps []func() error) error {
	phases, err := mpi.BeginPhases()
	if err != nil {
		return err
	}
	for i, step := range steps {
		if err := phases.Record(PhasePrefix(i+1), step); err != nil {
			return err
		}
	}
	return phases.Close()
}

func newMemory() *C.int { return &make([]C.int, C.BLOCKS*blockInts)[0] }

func verdict(step string, wrong C.int) error {
	if wrong > 0 {
		return fmt.Errorf("%s delivered %d wrong values", step, wrong)
	}
	return nil
}
