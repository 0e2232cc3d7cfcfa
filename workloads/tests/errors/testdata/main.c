/* main WAY SEED ROUNDS [COMPLETION], on 3 ranks. Rank 0 makes random calls, and writes all that it can see of them to the
 * file "log", a line for each round. The calls fail at times, if the way of setting an error handler lets it survive that.
 * With COMPLETION, that call meets a truncated receive at the end in any case. */
#include <stdint.h>
#include <stdlib.h>

#include "program.h"

static uint64_t state;

int pick(int choices) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 33) % choices;
}

/* MPICH's codes differ from run to run, with the addresses in their texts. */
int class_of(int error) {
    if (error != UNSET)
        MPI_Error_class(error, &error);
    return error;
}

MPI_Status unset_status(void) { return (MPI_Status){.MPI_SOURCE = UNSET, .MPI_TAG = UNSET, .MPI_ERROR = UNSET}; }

/* What MPI leaves undefined may be left over from another request. */
void print_status(const MPI_Status *status, bool is_truncated) {
    int bytes = UNSET, cancelled;
    if (!is_truncated)
        MPI_Get_count(status, MPI_BYTE, &bytes);
    MPI_Test_cancelled(status, &cancelled);
    if (cancelled)
        printf(" (cancelled, error %d)", class_of(status->MPI_ERROR));
    else
        printf(" (source %d tag %d error %d bytes %d)", status->MPI_SOURCE, status->MPI_TAG, class_of(status->MPI_ERROR), bytes);
}

static void play(int rounds) {
    for (int round = 0; round < rounds; round++) {
        printf("\n%d:", round);
        int kind = pick(4);
        bool has_statuses = pick(2);
        if (kind == 0 && survives)
            pass_bad_argument();
        else if (kind == 1)
            receive_blocking(has_statuses);
        else
            complete_requests(pick(COMPLETIONS), has_statuses);
    }
    complete_nothing();
    printf("\nall rounds played\n");
}

int main(int argc, char **argv) {
    int rank;
    state = atoi(argv[2]);
    start_mpi(argv[1]);
    MPI_Comm_rank(everyone[0], &rank);
    meet_peers();
    if (rank) {
        serve(rank);
    } else {
        /* A launcher may drop the last output of a job that aborts. */
        if (!freopen("log", "w", stdout) || setvbuf(stdout, NULL, _IONBF, 0))
            return 99;
        play(atoi(argv[3]));
        if (argc > 4)
            complete_truncated(atoi(argv[4]) / 2 % COMPLETIONS, atoi(argv[4]) % 2);
        dismiss_peers();
    }
    end_mpi();
}
