//go:build mpi

package mpi

/*
#include <mpi.h>
#include <stdint.h>

static MPI_Comm comm_of(uintptr_t handle) { return (MPI_Comm)handle; }

static uintptr_t split(uintptr_t handle, _Bool side)
{
	MPI_Comm part;
	MPI_Comm_split(comm_of(handle), side, 0, &part);
	return (uintptr_t)part;
}

static void release(uintptr_t handle)
{
	MPI_Comm comm = comm_of(handle);
	MPI_Comm_free(&comm);
}

static void allgather(uintptr_t handle, double mine, double *all)
{
	MPI_Allgather(&mine, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, comm_of(handle));
}
*/
import "C"

import "gomon/workloads/internal/traffic"

// World is this process's place in the communicator that a workload runs on.
type World struct {
	Rank, Size int
	// Comm is the handle, in a type that every package shares. Pass it to C as a
	// uintptr_t, and cast it to MPI_Comm there.
	Comm uintptr
	// Expected is where a workload lists every send, one-sided operation and collective
	// that it makes. Only monbench check sets it, to compare the list with this rank's profile.
	Expected traffic.Comm
}

func worldOf(handle C.uintptr_t) World {
	var rank, size C.int
	C.MPI_Comm_rank(C.comm_of(handle), &rank)
	C.MPI_Comm_size(C.comm_of(handle), &size)
	return World{Rank: int(rank), Size: int(size), Comm: uintptr(handle)}
}

// Split returns the ranks that pass the same side as this one, in their order.
// It adds nothing to the application's traffic.
func (w World) Split(side bool) World { return worldOf(C.split(C.uintptr_t(w.Comm), C._Bool(side))) }

// Free gives back what Split returned.
func (w World) Free() { C.release(C.uintptr_t(w.Comm)) }

// Count returns on how many ranks a condition holds. Unlike a reduction, it adds
// nothing to the application's traffic.
func (w World) Count(here bool) int {
	alike := w.Split(here)
	defer alike.Free()
	if here {
		return alike.Size
	}
	return w.Size - alike.Size
}

// All reports whether a condition holds on every rank, as Count does.
func (w World) All(here bool) bool { return w.Count(here) == w.Size }

// Share returns every rank's value, in rank order.
func (w World) Share(value float64) []float64 {
	all := make([]float64, w.Size)
	C.allgather(C.uintptr_t(w.Comm), C.double(value), (*C.double)(&all[0]))
	w.Expected.AllToAll("MPI_Allgather", C.sizeof_double, 1)
	return all
}
