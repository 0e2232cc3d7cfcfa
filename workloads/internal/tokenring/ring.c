//go:build mpi

#include "ring.h"

#include <mpi.h>

struct place {
	int rank, size, next, previous;
};

static struct place place_in(MPI_Comm comm)
{
	struct place at;
	MPI_Comm_rank(comm, &at.rank);
	MPI_Comm_size(comm, &at.size);
	at.next = (at.rank + 1) % at.size;
	at.previous = (at.rank + at.size - 1) % at.size;
	return at;
}

static int is_even(int rank) { return rank % 2 == 0; }

static void fill(int *block, int ints, int value)
{
	for (int i = 0; i < ints; i++)
		block[i] = value;
}

static int count_wrong(const int *block, int ints, int value)
{
	int wrong = 0;
	for (int i = 0; i < ints; i++)
		wrong += block[i] != value;
	return wrong;
}

/* The token is the number of hops that it has made. It starts at rank 0, goes
 * round `laps` times, and comes to rest one hop later, at rank 1. */
static int circulate(MPI_Comm comm, int laps)
{
	struct place at = place_in(comm);
	if (at.size < 2)
		return 0;
	int last_hop = laps * at.size + 1, wrong = 0;
	for (int hop = at.rank; hop <= last_hop; hop += at.size) {
		int token = 0;
		if (hop > 0)
			MPI_Recv(&token, 1, MPI_INT, at.previous, 0, comm, MPI_STATUS_IGNORE);
		wrong += token++ != hop;
		if (hop < last_hop)
			MPI_Send(&token, 1, MPI_INT, at.next, 0, comm);
	}
	return wrong;
}

static MPI_Comm split_by_parity(MPI_Comm comm)
{
	MPI_Comm half;
	MPI_Comm_split(comm, place_in(comm).rank % 2, 0, &half);
	return half;
}

/* Shares a buffer out evenly, then meets every second member at a barrier. */
static int exchange(MPI_Comm comm, int *out, int ints)
{
	struct place at = place_in(comm);
	int share = ints / at.size, wrong = 0;
	int *in = out + ints;
	fill(out, ints, at.rank + 1);
	MPI_Alltoall(out, share, MPI_INT, in, share, MPI_INT, comm);
	for (int peer = 0; peer < at.size; peer++)
		wrong += count_wrong(in + peer * share, share, peer + 1);

	MPI_Comm quarter = split_by_parity(comm);
	MPI_Barrier(quarter);
	MPI_Comm_free(&quarter);
	return wrong;
}

int tokenring_world(int laps) { return circulate(MPI_COMM_WORLD, laps); }

int tokenring_halves(int laps, int *memory, int ints)
{
	MPI_Comm half = split_by_parity(MPI_COMM_WORLD);
	int wrong = is_even(place_in(MPI_COMM_WORLD).rank) ? exchange(half, memory, ints) : circulate(half, laps);
	MPI_Comm_free(&half);
	return wrong;
}

struct window {
	MPI_Win handle;
	struct place at;
	int *memory;
	int ints;
};

static int *block_of(const struct window *w, enum block block) { return w->memory + block * w->ints; }

static void put_to_next(const struct window *w, enum block block)
{
	MPI_Put(block_of(w, OWN), w->ints, MPI_INT, w->at.next, block * w->ints, w->ints, MPI_INT, w->handle);
}

static void move_by_fence(const struct window *w)
{
	MPI_Win_fence(0, w->handle);
	if (is_even(w->at.rank))
		put_to_next(w, BY_FENCE);
	else
		MPI_Get(block_of(w, BY_GET), w->ints, MPI_INT, w->at.previous, OWN * w->ints, w->ints, MPI_INT, w->handle);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, w->handle);
}

/* In a ring of odd size, rank 0 is both a target and an origin. */
static void move_by_post(const struct window *w)
{
	MPI_Group world, origin, target;
	MPI_Comm_group(MPI_COMM_WORLD, &world);
	MPI_Group_incl(world, 1, &w->at.previous, &origin);
	MPI_Group_incl(world, 1, &w->at.next, &target);
	if (is_even(w->at.previous))
		MPI_Win_post(origin, 0, w->handle);
	if (is_even(w->at.rank)) {
		MPI_Win_start(target, 0, w->handle);
		put_to_next(w, BY_POST);
		MPI_Win_complete(w->handle);
	}
	if (is_even(w->at.previous))
		MPI_Win_wait(w->handle);
	MPI_Group_free(&target);
	MPI_Group_free(&origin);
	MPI_Group_free(&world);
}

static void move_by_lock(const struct window *w)
{
	MPI_Barrier(MPI_COMM_WORLD); /* a window must not be locked while it is posted */
	MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->at.next, 0, w->handle);
	put_to_next(w, BY_LOCK);
	MPI_Win_unlock(w->at.next, w->handle);
	MPI_Barrier(MPI_COMM_WORLD); /* tells the target that the data is there */
}

static int count_wrong_arrivals(const struct window *w)
{
	int data = w->at.previous + 1, from_even = is_even(w->at.previous) ? data : 0;
	int want[BLOCKS] = {
		[OWN] = w->at.rank + 1, [BY_FENCE] = from_even, [BY_POST] = from_even,
		[BY_LOCK] = data, [BY_GET] = is_even(w->at.rank) ? 0 : data,
	};
	int wrong = 0;
	MPI_Win_lock(MPI_LOCK_SHARED, w->at.rank, 0, w->handle);
	for (enum block block = OWN; block < BLOCKS; block++)
		wrong += count_wrong(block_of(w, block), w->ints, want[block]);
	MPI_Win_unlock(w->at.rank, w->handle);
	return wrong;
}

int tokenring_rma(int *memory, int ints)
{
	struct window w = {.at = place_in(MPI_COMM_WORLD), .memory = memory, .ints = ints};
	fill(block_of(&w, OWN), ints, w.at.rank + 1);
	MPI_Win_create(w.memory, BY_GET * ints * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &w.handle);
	move_by_fence(&w);
	move_by_post(&w);
	move_by_lock(&w);
	int wrong = count_wrong_arrivals(&w);
	MPI_Win_free(&w.handle);
	return wrong;
}
