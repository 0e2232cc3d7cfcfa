/* Two ranks make, name and free communicators as $CASE says. */
#include <string.h>

#include "known.h"

static MPI_Comm duplicate(MPI_Comm parent, const char *name) {
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    if (*name)
        MPI_Comm_set_name(comm, name);
    return comm;
}

static void use(MPI_Comm comm, int bytes) { MPI_Allreduce(out, in, bytes, MPI_BYTE, MPI_BOR, comm); }

static void use_once(const char *name, int bytes) {
    MPI_Comm comm = duplicate(MPI_COMM_WORLD, name);
    use(comm, bytes);
    MPI_Comm_free(&comm);
}

static bool is(const char *name) { return !strcmp(getenv("CASE"), name); }

static void run(void) {
    for (int i = 0; is("repeated") && i < 100; i++)
        use_once("", 1);

    for (int i = 0; is("side by side") && i < 10; i++) {
        MPI_Comm held = duplicate(MPI_COMM_WORLD, "");
        use_once("", 1);
        use(held, 2);
        MPI_Comm_free(&held);
    }

    for (int i = 0; is("names in turn") && i < 10; i++) {
        use_once("halo", 1);
        use_once("solver", 2);
        use_once("", 3);
    }

    for (int i = 0; is("many names") && i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "step %d", i);
        use_once(name, 1);
    }

    if (is("named late")) {
        MPI_Comm comm = duplicate(MPI_COMM_WORLD, "first");
        use(comm, 1);
        MPI_Comm_set_name(comm, "a \"tab\"\there");
        use(comm, 2);
        use(duplicate(comm, ""), 4);
    }

    if (is("window outlives")) {
        MPI_Comm comm = duplicate(MPI_COMM_WORLD, "halo");
        MPI_Win window = window_on(comm);
        MPI_Comm_free(&comm);
        comm = duplicate(MPI_COMM_WORLD, "solver");
        use(comm, 1);
        put(8, rank, rank, 1 - rank, window);
        MPI_Win_free(&window);
        MPI_Comm_free(&comm);
        use_once("halo", 16);
    }
}
