"""Sends pickled objects on 2 ranks, and leaves MPI_Finalize to the interpreter's exit."""
import pickle

from mpi4py import MPI

world = MPI.COMM_WORLD
letter, notice = {"text": "x" * 1000}, list(range(100))
if world.rank == 0:
    world.send(letter, 1)
    print(*(len(pickle.dumps(item, MPI.pickle.PROTOCOL)) for item in (letter, notice)))
else:
    assert world.recv() == letter
assert world.bcast(notice if world.rank == 1 else None, 1) == notice
