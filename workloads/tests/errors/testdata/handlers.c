/* The ways to set an error handler. A run uses one only, so that no other tells gomon that errors are handled. */
#include <string.h>

#include "program.h"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_SESSIONS
#endif

MPI_Comm everyone[PAIRS], alone[PAIRS];
bool survives, survives_requests, survives_anywhere;

static void print_call(MPI_Comm *comm, int *error, ...) {
    const char *name = *comm == everyone[1] ? "everyone" : *comm == alone[1] ? "alone" : "another";
    printf(" [handler of %s: %d]", name, class_of(*error));
}

static MPI_Errhandler handler_of(int pair) {
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    if (pair)
        MPI_Comm_create_errhandler(print_call, &handler);
    return handler;
}

/* Newer headers lack this name, or make a macro of it. */
int mpi1_errhandler_set(MPI_Comm comm, MPI_Errhandler handler) __asm__("MPI_Errhandler_set") __attribute__((weak));

static void derive(int pair) {
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &everyone[pair]);
    MPI_Comm_dup(MPI_COMM_SELF, &alone[pair]);
}

static void set(int (*setter)(MPI_Comm, MPI_Errhandler), bool is_inherited) {
    for (int pair = 0; pair < PAIRS; pair++) {
        MPI_Errhandler handler = handler_of(pair);
        if (!is_inherited) {
            derive(pair);
            setter(everyone[pair], handler), setter(alone[pair], handler);
        }
        /* These get the errors that belong to no communicator. */
        if (is_inherited || pair == PAIRS - 1)
            setter(MPI_COMM_WORLD, handler), setter(MPI_COMM_SELF, handler);
        if (is_inherited)
            derive(pair);
    }
}

#ifdef HAS_SESSIONS
static MPI_Session session = MPI_SESSION_NULL;

static void create_from(MPI_Group all, MPI_Group self) {
    for (int pair = 0; pair < PAIRS; pair++) {
        MPI_Comm_create_from_group(all, pair ? "all 1" : "all 0", MPI_INFO_NULL, handler_of(pair), &everyone[pair]);
        MPI_Comm_create_from_group(self, pair ? "self 1" : "self 0", MPI_INFO_NULL, handler_of(pair), &alone[pair]);
    }
}

static bool start_from_groups(const char *way) {
    MPI_Group all, self;
    if (!strcmp(way, "session")) {
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
        MPI_Group_from_session_pset(session, "mpi://SELF", &self);
    } else if (!strcmp(way, "group")) {
        MPI_Init(NULL, NULL);
        MPI_Comm_group(MPI_COMM_WORLD, &all);
        MPI_Comm_group(MPI_COMM_SELF, &self);
    } else {
        return false;
    }
    create_from(all, self);
    return true;
}
#endif

void start_mpi(const char *way) {
    survives = strcmp(way, "default");
#ifdef OPEN_MPI /* MPICH gives some errors of requests to the world's handler */
    survives_requests = survives;
#endif
#ifdef HAS_SESSIONS
    if (start_from_groups(way))
        return;
#endif
    survives_anywhere = survives_requests = survives;
    MPI_Init(NULL, NULL);
    if (!strcmp(way, "set") || !strcmp(way, "inherited")) {
        set(MPI_Comm_set_errhandler, !strcmp(way, "inherited"));
    } else if (!strcmp(way, "mpi1")) {
        set(mpi1_errhandler_set, false);
    } else { /* the default handler, or the launcher's */
        everyone[0] = MPI_COMM_WORLD, alone[0] = MPI_COMM_SELF;
        derive(1);
    }
}

void end_mpi(void) {
#ifdef HAS_SESSIONS
    if (session != MPI_SESSION_NULL) {
        for (int pair = 0; pair < PAIRS; pair++)
            MPI_Comm_free(&everyone[pair]), MPI_Comm_free(&alone[pair]);
        return (void)MPI_Session_finalize(&session);
    }
#endif
    MPI_Finalize();
}
