#include "pvar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "phase.h"
#include "query.h"
#include "run.h"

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

static bool is_flush(const struct gauge *gauge) { return gauge->pvar->class == PVAR_GENERIC; }

bool gauge_open(struct gauge *gauge, const struct pvar *pvar, const struct comm *comm) {
    *gauge = (struct gauge){.pvar = pvar, .comm = comm};
    if (is_flush(gauge)) {
        gauge->count = MAX_PREFIX;
        phase_flush("");
        return (gauge->prefix = calloc(MAX_PREFIX, 1));
    }
    gauge->count = pvar->class == PVAR_SIZE ? comm_peer_count(comm) : 1;
    return (gauge->values = calloc(gauge->count, sizeof *gauge->values));
}

void gauge_close(struct gauge *gauge) {
    free(gauge->values);
    free(gauge->prefix);
}

/* Returns the counters' present values, to be freed; for a gauge that is stopped, zeros. */
static volume *measure(const struct gauge *gauge, bool started) {
    unsigned kinds = gauge->pvar->kinds;
    if (kinds & KIND(CELL_P2P) && run.flags & FLAG_FOLDED)
        kinds |= KIND(CELL_INTERNAL);
    volume *totals = calloc(gauge->count, sizeof *totals);
    if (!totals || !started)
        return totals;
    if (gauge->pvar->class != PVAR_SIZE) {
        *totals = query_class(gauge->comm, kinds);
    } else if (!query_peers(gauge->comm, kinds, totals)) {
        free(totals);
        return NULL;
    }
    return totals;
}

static bool set_started(struct gauge *gauge, bool started) {
    if (gauge->started != started && !is_flush(gauge)) {
        volume *totals = measure(gauge, true);
        if (!totals)
            return false;
        for (int i = 0; i < gauge->count; i++)
            gauge->values[i] += started ? -totals[i][gauge->pvar->field] : totals[i][gauge->pvar->field];
        free(totals);
    }
    gauge->started = started;
    return true;
}

bool gauge_start(struct gauge *gauge) { return set_started(gauge, true); }

bool gauge_stop(struct gauge *gauge) {
    if (is_flush(gauge))
        phase_flush(gauge->prefix);
    return set_started(gauge, false);
}

bool gauge_exchange(struct gauge *gauge, void *old, enum new_value change, const void *written) {
    if (is_flush(gauge)) {
        if (old)
            strcpy(old, gauge->prefix);
        /* Programs also pass the address of a null pointer, which reads as an empty string. */
        if (change != KEEP)
            snprintf(gauge->prefix, MAX_PREFIX, "%s", written ? (const char *)written : "");
        return true;
    }
    volume *totals = measure(gauge, gauge->started);
    for (int i = 0; totals && i < gauge->count; i++) {
        size_t total = totals[i][gauge->pvar->field];
        if (old)
            ((size_t *)old)[i] = gauge->values[i] + total;
        if (change != KEEP)
            gauge->values[i] = (change == WRITE ? ((const size_t *)written)[i] : 0) - total;
    }
    bool measured = totals;
    free(totals);
    return measured;
}
