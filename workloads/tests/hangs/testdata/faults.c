/* faults NAME: four players go wrong in the named way. With a fifth rank they do so on a
 * communicator of their own, where player p is world rank 4 - p, while rank 0 waits for them. */
#include "ready.h"
#include <mpi.h>
#include <signal.h>
#include <string.h>

enum { PLAYERS = 4, TAG = 5 };

static MPI_Comm team, twin;
static MPI_Win window;
static int player, out, in[PLAYERS];

static void give(int to, int tag, MPI_Comm comm) { MPI_Send(&out, 1, MPI_INT, to, tag, comm); }

static void take(int from) {
    MPI_Recv(in, 1, MPI_INT, from, TAG, team, MPI_STATUS_IGNORE); /* the line of the receive */
}

static void sum(void) { MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, team); }

static void receive_cycle(void) {
    if (player > 0)
        take(player % 3 + 1);
}

static void send_cycle(void) {
    static double block[1 << 18];
    if (player >= 2)
        MPI_Send(block, 1 << 18, MPI_DOUBLE, 5 - player, TAG, team);
}

static void wrong_tag(void) {
    if (player == 0)
        give(3, TAG + 1, team);
    if (player == 3)
        take(0);
}

static void wrong_comm(void) {
    if (player == 0)
        give(3, TAG, twin);
    if (player == 3)
        take(0);
}

static void mismatch(void) {
    if (player == 1)
        MPI_Barrier(team);
    else
        sum();
}

static void skip(void) {
    if (player != 1)
        sum();
}

static void skip_early(void) {
    for (int round = player == 1; round < 4; round++)
        sum();
    MPI_Finalize();
    _exit(0);
}

static void compute(void) {
    while (player == 2)
        pause();
}

static void test_loop(void) {
    if (player < 2)
        return;
    MPI_Request request;
    MPI_Irecv(in, 1, MPI_INT, 5 - player, TAG, team, &request);
    for (int done = 0; !done; usleep(500))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void probe_loop(void) {
    for (int found = player != 1; !found; usleep(500))
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, team, &found, MPI_STATUS_IGNORE);
}

static void lost_halo(void) {
    MPI_Request requests[2 * PLAYERS];
    MPI_Status statuses[2 * PLAYERS];
    int count = 0;
    for (int shift = 1; shift < PLAYERS; shift++) {
        int other = (player + shift) % PLAYERS;
        if (player != 0 || other != 2)
            MPI_Isend(&out, 1, MPI_INT, other, TAG, team, &requests[count++]);
        MPI_Irecv(&in[other], 1, MPI_INT, other, TAG, team, &requests[count++]);
    }
    MPI_Waitall(count, requests, statuses);
}

static void skip_ibarrier(void) {
    MPI_Request request;
    if (player != 3) {
        MPI_Ibarrier(twin, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void skip_fence(void) {
    MPI_Win_fence(0, window);
    if (player != 2)
        MPI_Win_fence(0, window);
}

static void paused(void) {
    MPI_Pcontrol(0);
    for (;; usleep(10000))
        sum();
}

static void keep_lock(void) {
    if (player == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(&out, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush(0, window);
        give(2, TAG, team);
    } else if (player == 2) {
        take(1);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(&out, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
    }
}

static void stop(void) {
    if (player == 3)
        raise(SIGSTOP);
}

static void die(void) {
    if (player == 3)
        raise(SIGKILL);
}

static void uneven(void) {
    for (;; sum())
        usleep(100000 * player);
}

/* A receive that is posted long ahead makes the counts look as if 0 waited for 1. It waits for 2. */
static void posted_ahead(void) {
    MPI_Request ahead, requests[2];
    MPI_Status statuses[2];
    if (player == 0) {
        MPI_Irecv(&in[0], 1, MPI_INT, 1, TAG + 1, team, &ahead);
        MPI_Irecv(&in[1], 1, MPI_INT, 1, TAG, team, &requests[0]);
        MPI_Irecv(&in[2], 1, MPI_INT, 2, TAG, team, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    } else if (player == 1) {
        give(0, TAG, team);
    }
    compute();
}

#define FAULT(name) {#name, name}
static const struct {
    const char *name;
    void (*play)(void);
} faults[] = {
    FAULT(receive_cycle), FAULT(send_cycle), FAULT(wrong_tag),     FAULT(wrong_comm), FAULT(mismatch),
    FAULT(skip),          FAULT(skip_early), FAULT(compute),       FAULT(test_loop),  FAULT(probe_loop),
    FAULT(lost_halo),     FAULT(skip_fence), FAULT(skip_ibarrier), FAULT(paused), FAULT(keep_lock),  FAULT(stop),
    FAULT(die),           FAULT(uneven),     FAULT(posted_ahead),  {"threaded", receive_cycle},
};

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threaded") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &(int){0});
    int rank, size, *memory;
    MPI_Comm_rank(team = MPI_COMM_WORLD, &rank);
    MPI_Comm_size(team, &size);
    if (size > PLAYERS)
        MPI_Comm_split(MPI_COMM_WORLD, rank ? 0 : MPI_UNDEFINED, -rank, &team);
    if (team != MPI_COMM_NULL) {
        MPI_Comm_rank(team, &player);
        MPI_Comm_dup(team, &twin);
        if (!strcmp(argv[1], "skip_fence") || !strcmp(argv[1], "keep_lock"))
            MPI_Win_allocate(sizeof *memory, sizeof *memory, MPI_INFO_NULL, team, &memory, &window);
        sum();
    }
    say_ready(rank);
    if (team != MPI_COMM_NULL) {
        for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
            if (!strcmp(argv[1], faults[i].name))
                faults[i].play();
        MPI_Barrier(team);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
