/* Waves of threads send to their own rank, each with datatypes and a
 * communicator that come and go, while the main thread cuts phases. */
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { WAVES = 5, THREADS = 4, ROUNDS = 2000 };

static MPI_Comm parents[THREADS];

static void *work(void *argument) {
    int thread = (intptr_t)argument, rank;
    char out[64] = "", in[64];
    MPI_Comm own;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(parents[thread], &own);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Datatype type;
        MPI_Type_contiguous(thread + 1, MPI_CHAR, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(out, 1, type, rank, 0, in, 1, type, rank, 0, own, MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
        MPI_Sendrecv(out, 16, MPI_CHAR, rank, thread, in, 16, MPI_CHAR, rank, thread, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&own);
    return NULL;
}

int main(void) {
    int provided, index, count;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle flush;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 9);
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_GENERIC, &index);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &flush, &count);
    for (int thread = 0; thread < THREADS; thread++)
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[thread]);

    for (int wave = 0; wave <= WAVES; wave++) {
        pthread_t threads[THREADS];
        for (intptr_t thread = 0; wave < WAVES && thread < THREADS; thread++)
            pthread_create(&threads[thread], NULL, work, (void *)thread);
        char prefix[32];
        sprintf(prefix, "phase_%d", wave);
        MPI_T_pvar_write(session, flush, prefix);
        MPI_T_pvar_stop(session, flush);
        for (int thread = 0; wave < WAVES && thread < THREADS; thread++)
            pthread_join(threads[thread], NULL);
    }
    MPI_T_finalize();
    MPI_Finalize();
    return 0;
}
