package hangs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The communicators of a program.
const (
	World  = iota
	Copy   // a duplicate of the world
	Parity // the even ranks, or the odd ones
)

// Any is the Peer of a receive from any source.
const Any = -1

// Spin is the Call of a rank that computes for ever.
const Spin = "spin"

// Op is one call. Peer is a world rank.
type Op struct {
	Call            string
	Comm, Peer, Tag int
}

// Program holds the calls of each rank.
type Program [][]Op

// IsCollective reports whether all members of the communicator make the call.
func (o Op) IsCollective() bool { return o.Call == "MPI_Barrier" || o.Call == "MPI_Allreduce" }

// Random makes a program that is correct even if no send is buffered.
func Random(random *rand.Rand, size int) Program {
	p := make(Program, size)
	add := func(rank int, call string, comm, peer, tag int) { p[rank] = append(p[rank], Op{call, comm, peer, tag}) }
	for step := range 10 + random.IntN(30) {
		comm, tag, one, shift := random.IntN(2), random.IntN(3), random.IntN(size), 1+random.IntN(size-1)
		switch random.IntN(8) {
		case 0, 1, 2:
			add(one, []string{"MPI_Send", "MPI_Ssend"}[random.IntN(2)], comm, (one+shift)%size, tag)
			add((one+shift)%size, "MPI_Recv", comm, one, tag)
		case 3, 4:
			for rank := range p {
				left, right := (rank+size-shift)%size, (rank+shift)%size
				add(rank, "MPI_Irecv", comm, left, tag)
				add(rank, "MPI_Irecv", comm, right, tag+1)
				add(rank, "MPI_Isend", comm, right, tag)
				add(rank, "MPI_Isend", comm, left, tag+1)
				add(rank, "MPI_Waitall", 0, 0, 0)
			}
		case 5:
			for rank := range p {
				if rank != one {
					add(rank, "MPI_Send", comm, one, 10+step)
					add(one, "MPI_Recv", comm, Any, 10+step)
				}
			}
		default:
			call, comm := []string{"MPI_Barrier", "MPI_Allreduce"}[random.IntN(2)], random.IntN(3)
			for rank := range p {
				add(rank, call, comm, 0, 0)
			}
		}
	}
	for rank := range p {
		add(rank, "MPI_Barrier", World, 0, 0)
	}
	return p
}

// Plant puts one fault into a rank, and names it. Not every fault leads to a hang.
func (p Program) Plant(random *rand.Rand) (rank int, fault string) {
	for {
		rank = random.IntN(len(p))
		at := random.IntN(len(p[rank]))
		op := &p[rank][at]
		switch kind := random.IntN(4); {
		case op.Call == "MPI_Waitall":
		case kind == 0:
			p[rank] = slices.Insert(p[rank], at, Op{Call: Spin})
			return rank, "endless computation"
		case kind == 1:
			fault = "skipped " + op.Call
			p[rank] = slices.Delete(p[rank], at, at+1)
			return rank, fault
		case op.IsCollective():
			op.Call = map[string]string{"MPI_Barrier": "MPI_Allreduce", "MPI_Allreduce": "MPI_Barrier"}[op.Call]
			return rank, "wrong collective"
		case kind == 2:
			op.Tag = 99
			return rank, "wrong tag"
		default:
			op.Comm = Copy - op.Comm
			return rank, "wrong communicator"
		}
	}
}

// String is the script that testdata/script.c reads.
func (p Program) String() string {
	var b strings.Builder
	for rank, ops := range p {
		for _, op := range ops {
			fmt.Fprintln(&b, rank, op.Call, op.Comm, op.Peer, op.Tag)
		}
	}
	return b.String()
}
