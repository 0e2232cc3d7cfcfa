//go:build mpi

package monbench

import (
	"errors"
	"fmt"
	"io"

	"gomon/workloads/internal/tokenring"
	"gomon/workloads/mpi"
)

var tokenringCommand = command{
	name:    "tokenring",
	summary: "three phases of sends, collectives and one-sided operations",
	help: `On 2 or more ranks: a token goes round the world; then one goes round the odd
ranks while the even ranks do an all-to-all; then neighbours put and get blocks.
All data is checked on arrival.

Example:
  LD_PRELOAD=$PWD/build/lib/libgomon.so mpirun -n 4 monbench tokenring --with-mpit
  monagg prof/phase_*`,
	ranks:  twoOrMoreRanks,
	define: defineTokenring,
	checks: []string{""},
}

func defineTokenring(o *options) job {
	var ring tokenring.Options
	o.BoolVar(&ring.Phases, "with-mpit", false, "have the monitor write prof/phase_1, _2 and _3")
	o.BoolVar(&ring.SkipRMA, "without-rma", false, "leave out the one-sided operations")
	return func(world mpi.World, stdout io.Writer) error {
		tokenring.Plan(world.Expected, ring)
		err := tokenring.Run(ring)
		if errors.Is(err, mpi.ErrNoMonitor) {
			return usagef("--with-mpit needs a monitor on every rank, but %w; set LD_PRELOAD to the path of libgomon.so", err)
		}
		if err == nil {
			_, err = fmt.Fprintf(stdout, "tokenring: done on %d ranks\n", world.Size)
		}
		return err
	}
}
