//go:build mpi

#include "trial.h"

#include <mpi.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "../../mpi/settle.h"

enum { TAG = 0 };

static unsigned char *memory;
static MPI_Comm comm;
static MPI_Win window;
static bool has_window;
static int rank, peer;

void netpipe_open(uintptr_t handle, void *base, size_t bytes, bool with_window)
{
	comm = (MPI_Comm)handle;
	MPI_Comm_rank(comm, &rank);
	peer = 1 - rank;
	memory = base;
	has_window = with_window;
	if (has_window)
		MPI_Win_create(base, (MPI_Aint)bytes, 1, MPI_INFO_NULL, comm, &window);
}

void netpipe_close(void)
{
	if (has_window)
		MPI_Win_free(&window);
}

static size_t next(const struct netpipe_trial *t, size_t slot) { return slot + 1 == t->slots ? 0 : slot + 1; }
static size_t outbox(const struct netpipe_trial *t, size_t slot) { return t->send_at + slot * t->slot_bytes; }
static size_t inbox(const struct netpipe_trial *t, size_t slot) { return t->receive_at + slot * t->slot_bytes; }

static bool sends(const struct netpipe_trial *t) { return !t->one_way || rank == 0; }
static bool receives(const struct netpipe_trial *t) { return !t->one_way || rank == 1; }
static bool answers(const struct netpipe_trial *t) { return t->ping_pong && rank == 1; }
static int source(const struct netpipe_trial *t) { return t->any_source ? MPI_ANY_SOURCE : peer; }

static void send_slot(const struct netpipe_trial *t, size_t slot)
{
	(t->synchronous ? MPI_Ssend : MPI_Send)(memory + outbox(t, slot), t->bytes, MPI_BYTE, peer, TAG, comm);
}

static void post(const struct netpipe_trial *t, size_t slot, MPI_Request *request)
{
	MPI_Irecv(memory + inbox(t, slot), t->bytes, MPI_BYTE, source(t), TAG, comm, request);
}

// requests holds the receives that were posted before the trial.
static void two_sided_rounds(const struct netpipe_trial *t, MPI_Request *requests)
{
	bool answer = answers(t), lead = sends(t) && !answer, receive = receives(t);
	size_t slot = t->first;
	for (int i = 0; i < t->repeats; i++, slot = next(t, slot)) {
		if (lead)
			send_slot(t, slot);
		if (!receive)
			continue;
		if (t->burst) {
			MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
		} else if (t->prepost) {
			MPI_Wait(requests, MPI_STATUS_IGNORE);
			if (i + 1 < t->repeats)
				post(t, next(t, slot), requests);
		} else {
			MPI_Recv(memory + inbox(t, slot), t->bytes, MPI_BYTE, source(t), TAG, comm,
				 MPI_STATUS_IGNORE);
		}
		if (answer)
			send_slot(t, slot);
	}
}

// Starts this rank's share, if it has one, of moving a message from sender.
static bool transfer(const struct netpipe_trial *t, size_t slot, int sender)
{
	size_t from = outbox(t, slot), to = inbox(t, slot);
	if (t->put && sender == rank)
		MPI_Put(memory + from, t->bytes, MPI_BYTE, peer, (MPI_Aint)to, t->bytes, MPI_BYTE, window);
	else if (t->get && sender == peer)
		MPI_Get(memory + to, t->bytes, MPI_BYTE, peer, (MPI_Aint)from, t->bytes, MPI_BYTE, window);
	else
		return false;
	return true;
}

static void fenced_rounds(const struct netpipe_trial *t)
{
	size_t slot = t->first;
	for (int i = 0; i < t->repeats; i++, slot = next(t, slot)) {
		transfer(t, slot, 0);
		if (t->ping_pong)
			MPI_Win_fence(0, window);
		if (!t->one_way)
			transfer(t, slot, 1);
		MPI_Win_fence(0, window);
	}
}

// The probe lets a library that emulates puts with messages deliver them.
static void await_stamp(const volatile unsigned char *last, unsigned char stamp)
{
	while (*last != stamp) {
		int found;
		MPI_Iprobe(peer, TAG, comm, &found, MPI_STATUS_IGNORE);
		MPI_Win_sync(window);
	}
}

// A polled message ends in a stamp, which changes at each lap of the slots and is
// never the 0 that they start with.
static void flushed_rounds(const struct netpipe_trial *t)
{
	size_t slot = t->first, last = (size_t)t->bytes - 1;
	unsigned char stamp = 0;
	for (int i = 0; i < t->repeats; i++, slot = next(t, slot)) {
		if (t->polled) {
			if (slot == t->first)
				stamp = stamp % 255 + 1;
			memory[outbox(t, slot) + last] = stamp;
		}
		for (int sender = 0; sender < (t->one_way ? 1 : 2); sender++) {
			if (transfer(t, slot, sender))
				MPI_Win_flush(peer, window);
			else if (t->polled)
				await_stamp(memory + inbox(t, slot) + last, stamp);
		}
	}
}

static double seconds_between(struct timeval start, struct timeval end)
{
	return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_usec - start.tv_usec) * 1e-6;
}

// Rank 0 sees the whole of a ping-pong. Otherwise the slower rank sets the time, as
// a sender may finish early. Both get the same figures, and so choose the same
// repeats for the next size.
static struct netpipe_timing time_rounds(const struct netpipe_trial *t, MPI_Request *requests)
{
	let_go_settle();
	struct rusage before, after;
	getrusage(RUSAGE_SELF, &before); // a system call after the barrier would part the ranks again
	MPI_Barrier(comm);
	double start = MPI_Wtime();
	if (!has_window)
		two_sided_rounds(t, requests);
	else if (t->fence)
		fenced_rounds(t);
	else
		flushed_rounds(t);
	double wall = answers(t) ? 0 : MPI_Wtime() - start;
	getrusage(RUSAGE_SELF, &after);

	double own[] = {wall, seconds_between(before.ru_utime, after.ru_utime),
			seconds_between(before.ru_stime, after.ru_stime)};
	double both[3];
	MPI_Allreduce(own, both, 3, MPI_DOUBLE, MPI_MAX, comm);
	return (struct netpipe_timing){both[0], both[1], both[2]};
}

bool netpipe_run(const struct netpipe_trial *t, struct netpipe_timing *timing)
{
	if (has_window && t->fence) {
		MPI_Win_fence(0, window);
		*timing = time_rounds(t, NULL);
		return true;
	}
	if (has_window) {
		MPI_Win_lock_all(0, window);
		MPI_Win_sync(window);
		*timing = time_rounds(t, NULL);
		MPI_Win_sync(window);
		MPI_Win_unlock_all(window);
		return true;
	}
	int early = !receives(t) ? 0 : t->burst ? t->repeats : t->prepost;
	MPI_Request *requests = calloc((size_t)early + 1, sizeof *requests);
	if (!requests)
		return false;
	size_t slot = t->first;
	for (int i = 0; i < early; i++, slot = next(t, slot))
		post(t, slot, &requests[i]);
	*timing = time_rounds(t, requests);
	free(requests);
	return true;
}
