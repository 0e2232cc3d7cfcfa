//go:build mpi

package monbench

import (
	"errors"
	"io"
	"os"

	"gomon/workloads/mpi"
)

// runIntoFile gives work the file of --output on rank 0, and otherwise the
// fallback. It creates the file first, so that a wrong path costs no run.
func runIntoFile(world mpi.World, path string, fallback io.Writer, work job) error {
	if path == "" {
		return work(world, fallback)
	}
	var file *os.File
	var err error
	if world.Rank == 0 {
		file, err = os.Create(path)
	}
	if !world.All(err == nil) {
		return usagef("--output: %w", err)
	}
	if file == nil {
		return work(world, fallback)
	}
	return errors.Join(work(world, file), file.Close())
}
