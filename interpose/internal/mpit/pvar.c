#include "pvar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "phase.h"
#include "query.h"
#include "unlisted.h"

#define A2A (KIND(CELL_A2A) | KIND(CELL_A2A_IN))
#define COLLECTIVES (KIND(CELL_O2A) | KIND(CELL_A2O) | A2A)

const struct pvar pvars[PVAR_COUNT] = {
    {"pml_monitoring_flush", PVAR_GENERIC, 0, 0, "Write a file prefix; a stop then ends the phase and saves it there"},
    {"pml_monitoring_messages_count", PVAR_SIZE, KIND(CELL_P2P), MSGS, "Messages sent to each rank"},
    {"pml_monitoring_messages_size", PVAR_SIZE, KIND(CELL_P2P), BYTES, "Bytes sent to each rank"},
    {"osc_monitoring_messages_sent_count", PVAR_SIZE, KIND(CELL_RMA_OUT), MSGS, "One-sided operations on each rank"},
    {"osc_monitoring_messages_sent_size", PVAR_SIZE, KIND(CELL_RMA_OUT), BYTES, "Bytes put to each rank"},
    {"osc_monitoring_messages_recv_count", PVAR_SIZE, KIND(CELL_RMA_IN), MSGS, "One-sided reads from each rank"},
    {"osc_monitoring_messages_recv_size", PVAR_SIZE, KIND(CELL_RMA_IN), BYTES, "Bytes got from each rank"},
    {"coll_monitoring_messages_count", PVAR_SIZE, COLLECTIVES, MSGS, "Logical messages of collectives, for each rank"},
    {"coll_monitoring_messages_size", PVAR_SIZE, COLLECTIVES, BYTES, "Logical bytes of collectives, for each rank"},
    {"coll_monitoring_o2a_count", PVAR_COUNTER, KIND(CELL_O2A), MSGS, "One-to-all collectives with this rank as root"},
    {"coll_monitoring_o2a_size", PVAR_AGGREGATE, KIND(CELL_O2A), BYTES, "Bytes sent as the root of one-to-all collectives"},
    {"coll_monitoring_a2o_count", PVAR_COUNTER, KIND(CELL_A2O), MSGS, "All-to-one collectives with this rank as root"},
    {"coll_monitoring_a2o_size", PVAR_AGGREGATE, KIND(CELL_A2O), BYTES, "Bytes received as the root of all-to-one collectives"},
    {"coll_monitoring_a2a_count", PVAR_COUNTER, A2A, MSGS, "All-to-all collectives"},
    {"coll_monitoring_a2a_size", PVAR_AGGREGATE, A2A, BYTES, "Bytes sent in all-to-all collectives"},
};

static bool is_flush(const struct pvar_handle *state) { return state->pvar->class == PVAR_GENERIC; }

bool pvar_open(struct pvar_handle *state, const struct pvar *pvar, const struct comm *comm) {
    *state = (struct pvar_handle){.pvar = pvar, .comm = comm};
    if (is_flush(state)) {
        state->count = MAX_PREFIX;
        phase_flush("");
        return (state->prefix = calloc(MAX_PREFIX, 1));
    }
    state->count = pvar->class == PVAR_SIZE ? comm_peer_count(comm) : 1;
    state->values = calloc(state->count, sizeof *state->values);
    return state->values && comm_hold(comm->number); /* the handle may outlive the communicator */
}

void pvar_close(struct pvar_handle *state) {
    if (state->values)
        comm_release(state->comm->number);
    free(state->values);
    free(state->prefix);
}

/* Returns the counters' present values, to be freed; for a handle that is stopped, zeros. */
static volume *measure(const struct pvar_handle *state, bool started) {
    unsigned kinds = state->pvar->kinds;
    if (kinds & KIND(CELL_P2P) && run_flags & FLAG_FOLDED)
        kinds |= KIND(CELL_INTERNAL);
    volume *totals = calloc(state->count, sizeof *totals);
    if (!totals || !started)
        return totals;
    if (!(state->pvar->class == PVAR_SIZE ? query_peers : query_class)(state->comm, kinds, totals)) {
        free(totals);
        return NULL;
    }
    return totals;
}

static bool set_started(struct pvar_handle *state, bool started) {
    if (state->started != started && !is_flush(state)) {
        volume *totals = measure(state, true);
        if (!totals)
            return false;
        for (int i = 0; i < state->count; i++)
            state->values[i] += started ? -totals[i][state->pvar->field] : totals[i][state->pvar->field];
        free(totals);
    }
    state->started = started;
    return true;
}

bool pvar_start(struct pvar_handle *state) { return set_started(state, true); }

bool pvar_stop(struct pvar_handle *state) {
    if (is_flush(state))
        phase_flush(state->prefix);
    return set_started(state, false);
}

bool pvar_exchange(struct pvar_handle *state, void *old, enum new_value change, const void *written) {
    if (is_flush(state)) {
        if (old)
            strcpy(old, state->prefix);
        /* Programs also pass the address of a null pointer, which reads as an empty string. */
        if (change != KEEP)
            snprintf(state->prefix, MAX_PREFIX, "%s", written ? (const char *)written : "");
        return true;
    }
    volume *totals = measure(state, state->started);
    for (int i = 0; totals && i < state->count; i++) {
        size_t total = totals[i][state->pvar->field];
        if (old)
            ((size_t *)old)[i] = state->values[i] + total;
        if (change != KEEP)
            state->values[i] = (change == WRITE ? ((const size_t *)written)[i] : 0) - total;
    }
    bool measured = totals;
    free(totals);
    return measured;
}
