//go:build mpi

#include "loops.h"

#include <mpi.h>

#include "../../mpi/settle.h"

enum { MESSAGE, REPLY };

static double start_together(MPI_Comm comm) {
    let_go_settle();
    MPI_Barrier(comm);
    return MPI_Wtime();
}

void microbench_pingpong(struct loop loop, int rounds, double *seconds) {
    MPI_Comm comm = (MPI_Comm)loop.comm;
    start_together(comm);
    for (int round = 0; round < rounds; round++) {
        /* A clock read on the echoing side would delay the next round. */
        double start = loop.sends ? MPI_Wtime() : 0;
        for (int i = 0; i < loop.iterations; i++) {
            if (loop.sends) MPI_Send(loop.out, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm);
            MPI_Recv(loop.out, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm, MPI_STATUS_IGNORE);
            if (!loop.sends) MPI_Send(loop.out, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm);
        }
        if (loop.sends) seconds[round] = MPI_Wtime() - start;
    }
}

/* Every receive is posted before its message leaves, so none is unexpected. */
double microbench_acknowledged(struct loop loop) {
    MPI_Comm comm = (MPI_Comm)loop.comm;
    MPI_Request message, reply;
    char yes = 1, answer;
    if (loop.receives) MPI_Irecv(loop.in, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm, &message);
    double start = start_together(comm);
    for (int left = loop.iterations; left > 0; left--) {
        if (loop.sends) {
            MPI_Irecv(&answer, 1, MPI_BYTE, loop.peer, REPLY, comm, &reply);
            MPI_Send(loop.out, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm);
        }
        if (loop.receives) {
            MPI_Wait(&message, MPI_STATUS_IGNORE);
            if (left > 1) MPI_Irecv(loop.in, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm, &message);
            MPI_Send(&yes, 1, MPI_BYTE, loop.peer, REPLY, comm);
        }
        if (loop.sends) MPI_Wait(&reply, MPI_STATUS_IGNORE);
    }
    return MPI_Wtime() - start;
}

static void post_receive(const struct loop *loop, int buffer, MPI_Request *request) {
    MPI_Irecv(loop->in + buffer * loop->stride, loop->bytes, MPI_BYTE, loop->peer, MESSAGE,
              (MPI_Comm)loop->comm, request);
}

static void post_send(const struct loop *loop, int buffer, MPI_Request *request) {
    MPI_Isend(loop->out + buffer * loop->stride, loop->bytes, MPI_BYTE, loop->peer, MESSAGE,
              (MPI_Comm)loop->comm, request);
}

/* One array holds the receives and then the sends, so that in loopback a single
 * call waits for either. */
double microbench_flood(struct loop loop) {
    int window = loop.depth < loop.iterations ? loop.depth : loop.iterations;
    int first_send = loop.receives ? window : 0, slots = first_send + (loop.sends ? window : 0);
    int receives_left = loop.iterations - window, sends_left = receives_left;
    MPI_Request requests[slots];
    MPI_Status statuses[slots];
    int finished[slots];

    for (int slot = 0; slot < first_send; slot++) post_receive(&loop, slot, &requests[slot]);
    double start = start_together((MPI_Comm)loop.comm);
    for (int slot = first_send; slot < slots; slot++) post_send(&loop, slot - first_send, &requests[slot]);
    for (int active = slots, count; active > 0;) {
        (loop.blocking ? MPI_Waitsome : MPI_Testsome)(slots, requests, &count, finished, statuses);
        for (int i = 0; i < count; i++) {
            int slot = finished[i];
            if (slot < first_send && receives_left-- > 0)
                post_receive(&loop, slot, &requests[slot]);
            else if (slot >= first_send && sends_left-- > 0)
                post_send(&loop, slot - first_send, &requests[slot]);
            else
                active--;
        }
    }
    return MPI_Wtime() - start;
}

double microbench_queue(struct loop loop) {
    int first_send = loop.receives ? loop.depth : 0, slots = first_send + (loop.sends ? loop.depth : 0);
    MPI_Request requests[slots];
    MPI_Status statuses[slots];
    double seconds = 0;
    let_go_settle();
    for (int i = 0; i < loop.iterations; i++) {
        for (int slot = 0; slot < first_send; slot++) post_receive(&loop, slot, &requests[slot]);
        MPI_Barrier((MPI_Comm)loop.comm);
        double start = MPI_Wtime();
        for (int slot = first_send; slot < slots; slot++) post_send(&loop, slot - first_send, &requests[slot]);
        seconds += MPI_Wtime() - start;
        MPI_Waitall(slots, requests, statuses);
    }
    return seconds;
}

double microbench_barrier(struct loop loop) {
    MPI_Comm comm = (MPI_Comm)loop.comm;
    double start = start_together(comm);
    for (int i = 0; i < loop.iterations; i++) MPI_Barrier(comm);
    return MPI_Wtime() - start;
}

double microbench_exchange(struct loop loop) {
    MPI_Comm comm = (MPI_Comm)loop.comm;
    double start = start_together(comm);
    for (int i = 0; i < loop.iterations; i++)
        MPI_Alltoall(loop.out, loop.bytes, MPI_BYTE, loop.in, loop.bytes, MPI_BYTE, comm);
    return MPI_Wtime() - start;
}

/* Returns the rank that the message came from. */
static int await(MPI_Request *request, bool blocking) {
    MPI_Status status;
    if (blocking)
        MPI_Wait(request, &status);
    else
        for (int done = 0; !done;) MPI_Test(request, &done, &status);
    return status.MPI_SOURCE;
}

/* The workers send, and rank 0 receives. */
double microbench_requests(struct loop loop) {
    MPI_Comm comm = (MPI_Comm)loop.comm;
    MPI_Request request, reply;
    int ranks;
    MPI_Comm_size(comm, &ranks);
    int64_t turns = (int64_t)loop.iterations * (loop.sends ? 1 : ranks - 1);
    double start = start_together(comm);
    while (turns-- > 0) {
        if (loop.receives) MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MESSAGE, comm, &request);
        if (loop.sends) {
            MPI_Irecv(NULL, 0, MPI_BYTE, 0, REPLY, comm, &reply);
            MPI_Send(NULL, 0, MPI_BYTE, 0, MESSAGE, comm);
        }
        if (loop.receives) MPI_Send(NULL, 0, MPI_BYTE, await(&request, loop.blocking), REPLY, comm);
        if (loop.sends) await(&reply, loop.blocking);
    }
    return MPI_Wtime() - start;
}

/* The receive is posted first, since a send to self need not be buffered. A return
 * to Go between trials would wake its runtime, to interrupt the next. */
double microbench_selfsend(struct loop loop, int trials) {
    MPI_Comm comm = (MPI_Comm)loop.comm;
    double best = 0;
    for (int trial = 0; trial < trials; trial++) {
        double start = MPI_Wtime();
        for (int i = 0; i < loop.iterations; i++) {
            MPI_Request receive;
            MPI_Irecv(loop.in, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm, &receive);
            MPI_Send(loop.out, loop.bytes, MPI_BYTE, loop.peer, MESSAGE, comm);
            MPI_Wait(&receive, MPI_STATUS_IGNORE);
        }
        double seconds = MPI_Wtime() - start;
        if (trial == 0 || seconds < best) best = seconds;
    }
    return best;
}
