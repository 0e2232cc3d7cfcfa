"""The tour of tour_test.go, with buffers."""
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.rank
right, left = (rank + 1) % 3, (rank - 1) % 3
a, b, exposed = (array("i", [0] * 64) for _ in range(3))


def ints(buffer, count):
    return [buffer, count, MPI.INT]


world.Sendrecv(ints(a, 5), right, recvbuf=b, source=left)
for make in (lambda: MPI.INT.Create_vector(2, 1, 3), lambda: MPI.INT.Create_contiguous(7)):
    datatype = make().Commit()
    request = world.Isend([a, 1, datatype], right)
    world.Recv(b, left)
    request.Wait()
    datatype.Free()

requests = [world.Recv_init(b, left), world.Send_init(ints(a, 3), right)]
for request in requests:
    request.Start()
MPI.Request.Waitall(requests)
MPI.Prequest.Startall(requests)
MPI.Request.Waitall(requests)
for request in requests:
    request.Free()

comm = world.Split(0, -rank)
comm.name = "reversed"
comm.Send(ints(a, 6), 1 if rank == 2 else MPI.PROC_NULL)
if rank == 1:
    comm.Recv(b, 0)
comm.Free()

places, types = [0, 8, 16], [MPI.INT, MPI.DOUBLE, MPI.CHAR]
world.Bcast(ints(a, 7), 1)
world.Allreduce(MPI.IN_PLACE, ints(a, 2))
world.Allgather(MPI.IN_PLACE, ints(a, 3))
world.Gather(ints(b, 4) if rank else MPI.IN_PLACE, None if rank else ints(a, 4), 0)
world.Alltoallv(MPI.IN_PLACE, [a, [rank + 1, rank + 2, rank + 3], places, MPI.INT])
world.Alltoallw([a, [1] * 3, places, types], [b, [1] * 3, places, [types[rank]] * 3])
world.Ibarrier().Wait()
ring = world.Create_cart([3], [True])
ring.Neighbor_alltoall(ints(a, 5), ints(b, 5))
ring.Free()

window = MPI.Win.Create(exposed, 4, comm=world)
window.Fence()
window.Put(ints(a, 2), right, 0)
window.Get(ints(b, 3), right, 8)
window.Accumulate(ints(a, 4), right, 16)
fetched = array("i", [0])
window.Fetch_and_op(ints(a, 1), fetched, right, 24, MPI.NO_OP)
window.Fence()
window.Free()

file = MPI.File.Open(world, "data", MPI.MODE_CREATE | MPI.MODE_WRONLY)
file.Write_at_all(16 * rank, ints(a, 8))
file.Write_ordered(ints(a, 8))
file.Close()

MPI.COMM_SELF.Set_attr(MPI.Comm.Create_keyval(delete_fn=lambda *_: world.Barrier()), 0)
MPI.Finalize()
