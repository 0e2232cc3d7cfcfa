/* Orders go through named pipes. So rank 0 can know that a message is sent without letting MPI make progress, and idle ranks sleep. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"

static int orders[1 + PEERS], receipts[1 + PEERS];

static int open_pipe(const char *kind, int peer) {
    char name[32];
    sprintf(name, "%s.%d", kind, peer);
    mkfifo(name, 0600); /* the first rank to come makes it */
    return open(name, O_RDWR);
}

static void check(bool succeeded) {
    if (!succeeded)
        exit(99);
}

void meet_peers(void) {
    for (int peer = 1; peer <= PEERS; peer++)
        orders[peer] = open_pipe("orders", peer), receipts[peer] = open_pipe("receipts", peer);
    /* The first message to a rank may need its help. */
    for (int pair = 0; pair < PAIRS; pair++)
        MPI_Alltoall((int[1 + PEERS]){0}, 1, MPI_INT, (int[1 + PEERS]){0}, 1, MPI_INT, everyone[pair]);
}

void serve(int rank) {
    for (struct order order; read(orders[rank], &order, sizeof order) == sizeof order && order.count >= 0;) {
        if (order.is_late)
            usleep(200);
        MPI_Send((int[]){order.tag, rank, 3, 4}, order.count, MPI_INT, 0, order.tag, everyone[order.pair]);
        check(order.is_late || write(receipts[rank], "", 1) == 1);
    }
}

void give_order(int peer, struct order order) {
    check(write(orders[peer], &order, sizeof order) == sizeof order);
    check(order.is_late || read(receipts[peer], &(char){0}, 1) == 1);
}

void dismiss_peers(void) {
    for (int peer = 1; peer <= PEERS; peer++)
        give_order(peer, (struct order){.count = -1, .is_late = true});
}
