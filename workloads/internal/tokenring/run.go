//go:build mpi

package tokenring

// #include "ring.h"
import "C"

import (
	"errors"
	"fmt"

	"gomon/workloads/mpi"
)

// Run runs the workload on 2 or more ranks, and checks all the data that this rank receives.
func Run(options Options) error {
	steps := []func() error{
		func() error { return verdict("the world's ring", C.tokenring_world(worldLaps)) },
		func() error { return verdict("the odd ring or the all-to-all", C.tokenring_halves(oddLaps, blockInts)) },
		func() error {
			if options.SkipRMA {
				return nil
			}
			return verdict("the one-sided operations", C.tokenring_rma(blockInts))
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

func verdict(step string, wrong C.int) error {
	switch {
	case wrong < 0:
		return errors.New("out of memory")
	case wrong > 0:
		return fmt.Errorf("%s delivered %d wrong values", step, wrong)
	}
	return nil
}
