/* What the parts of the random program share. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

enum { PEERS = 2, UNSET = -77 };

/* Each pair is all ranks and this rank alone. Where it can be chosen, one pair has MPI_ERRORS_RETURN and one a function. */
enum { PAIRS = 2 };
extern MPI_Comm everyone[PAIRS], alone[PAIRS];

/* Whether a failure is survived: one on those communicators, one of their requests, and one that belongs to none. */
extern bool survives, survives_requests, survives_anywhere;

/* handlers.c */
void start_mpi(const char *way);
void end_mpi(void);

/* peers.c: the other ranks send what rank 0 orders. */
struct order {
    int pair, tag, count;
    bool is_late;
};
void meet_peers(void);
void serve(int rank);
void give_order(int peer, struct order order); /* returns once the message is sent, unless it is late */
void dismiss_peers(void);

/* main.c */
int pick(int choices);
int class_of(int error);
MPI_Status unset_status(void);
void print_status(const MPI_Status *status, bool is_truncated);

/* The kinds of round, in receives.c and arguments.c. */
enum completion { WAITALL, TESTALL, WAITANY, TESTANY, WAITSOME, TESTSOME, WAIT, TEST, WAITALL_OF_ONE, COMPLETIONS };
void complete_requests(enum completion how, bool has_statuses);
void complete_truncated(enum completion how, bool has_statuses);
void complete_nothing(void);
void receive_blocking(bool has_status);
void pass_bad_argument(void);
