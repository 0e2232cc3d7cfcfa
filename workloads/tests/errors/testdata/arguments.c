/* Rounds in which one argument of a call is spoilt. The call needs no other rank, in case the library lets it pass. */
#include "program.h"

struct arguments {
    int count, peer, tag, root, *counts, *number;
    MPI_Datatype type;
    MPI_Op op;
    MPI_Comm comm;
    MPI_Request *request;
};

/* The calls before ON_REQUESTS take a communicator, which gets their errors if the flaw is before NO_COMM. */
enum { PROBES = 7, BARRIER = 9, REDUCTIONS = 11, GATHERV = 14, ON_REQUESTS = 16, ON_MANY = 18, CALLS = 26 };
enum flaw { COUNT, HIGH_RANK, LOW_RANK, TAG, TYPE, OP, WILDCARD_AND_TAG, NO_COMM, NO_REQUEST, NO_NUMBER, FLAWS };

static void spoil(struct arguments *a, enum flaw flaw) {
    switch (flaw) {
    case COUNT: a->count = a->counts[0] = -1; break;
    case HIGH_RANK: a->peer = a->root = 1000; break;
    case LOW_RANK: a->peer = a->root = -1000; break;
    case TAG: a->tag = -1000; break;
    case TYPE: a->type = MPI_DATATYPE_NULL; break;
    case OP: a->op = MPI_OP_NULL; break;
    case WILDCARD_AND_TAG: a->peer = MPI_ANY_SOURCE, a->tag = -1000; break;
    case NO_COMM: a->comm = MPI_COMM_NULL; break;
    case NO_REQUEST: a->request = NULL; break;
    default: a->number = NULL;
    }
}

static int call(int which, struct arguments a, MPI_Status *one, MPI_Status *many) {
    static int out[1], in[1], zero[1];
    switch (which) {
    case 0: return MPI_Send(out, a.count, a.type, a.peer, a.tag, a.comm);
    case 1: return MPI_Isend(out, a.count, a.type, a.peer, a.tag, a.comm, a.request);
    case 2: return MPI_Send_init(out, a.count, a.type, a.peer, a.tag, a.comm, a.request);
    case 3: return MPI_Recv(in, a.count, a.type, a.peer, a.tag, a.comm, one);
    case 4: return MPI_Irecv(in, a.count, a.type, a.peer, a.tag, a.comm, a.request);
    case 5: return MPI_Recv_init(in, a.count, a.type, a.peer, a.tag, a.comm, a.request);
    case 6: return MPI_Sendrecv(out, a.count, a.type, a.peer, a.tag, in, a.count, a.type, a.peer, a.tag, a.comm, one);
    case 7: return MPI_Probe(a.peer, a.tag, a.comm, one);
    case 8: return MPI_Iprobe(a.peer, a.tag, a.comm, a.number, one);
    case 9: return MPI_Barrier(a.comm);
    case 10: return MPI_Bcast(out, a.count, a.type, a.root, a.comm);
    case 11: return MPI_Reduce(out, in, a.count, a.type, a.op, a.root, a.comm);
    case 12: return MPI_Allreduce(out, in, a.count, a.type, a.op, a.comm);
    case 13: return MPI_Iallreduce(out, in, a.count, a.type, a.op, a.comm, a.request);
    case 14: return MPI_Gatherv(out, a.count, a.type, in, a.counts, zero, a.type, a.root, a.comm);
    case 15: return MPI_Alltoallv(out, a.counts, zero, a.type, in, a.counts, zero, a.type, a.comm);
    case 16: return MPI_Wait(a.request, one);
    case 17: return MPI_Test(a.request, a.number, one);
    case 18: return MPI_Waitall(a.count, a.request, many);
    case 19: return MPI_Testall(a.count, a.request, a.number, many);
    case 20: return MPI_Waitany(a.count, a.request, a.number, one);
    case 21: return MPI_Testany(a.count, a.request, in, a.number, one);
    case 22: return MPI_Waitsome(a.count, a.request, a.number, in, many);
    case 23: return MPI_Testsome(a.count, a.request, a.number, in, many);
    case 24: return MPI_Startall(a.count, a.request);
    default: return MPI_Request_free(a.request);
    }
}

/* Some libraries crash or abort on these, whatever the handler. */
static bool is_unchecked(int which, enum flaw flaw) {
#ifdef MPI_ABI_VERSION
    if (which >= ON_MANY && (flaw == COUNT || flaw > NO_COMM))
        return true;
#endif
    if (which >= PROBES && which < BARRIER)
        return flaw >= NO_COMM;
    return which >= REDUCTIONS && which < GATHERV && (flaw == COUNT || flaw == TYPE || flaw == NO_REQUEST);
}

void pass_bad_argument(void) {
    int which = pick(survives_anywhere ? CALLS : ON_REQUESTS);
    enum flaw flaw = pick(survives_anywhere ? FLAWS : NO_COMM);
    int pair = pick(PAIRS);
    bool has_status = pick(2);
    if (is_unchecked(which, flaw))
        return;
    int number = UNSET;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status = unset_status();
    struct arguments a = {1, MPI_PROC_NULL, 0, 0, (int[]){1}, &number, MPI_INT, MPI_SUM, alone[pair], &request};
    spoil(&a, flaw);
    printf(" call %d flaw %d status %d pair %d", which, flaw, has_status, pair);
    int error = call(which, a, has_status ? &status : MPI_STATUS_IGNORE, has_status ? &status : MPI_STATUSES_IGNORE);
    printf(" returned %d number %d null %d", class_of(error), number, request == MPI_REQUEST_NULL);
    print_status(&status, false);
    if (!error && request != MPI_REQUEST_NULL)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!error && request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
}
