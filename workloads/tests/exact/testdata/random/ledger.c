#include "ledger.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdio.h>

static FILE *file;
static char **patterns, announced[80];

void ledger_open(char **left_out) {
    char name[32];
    snprintf(name, sizeof name, "ledger.%d", world_rank);
    file = fopen(name, "w");
    assert(file);
    patterns = left_out;
}

void ledger_close(void) { fclose(file); }

bool is_left_out(const char *what) {
    for (char **pattern = patterns; *pattern; pattern++)
        if (!fnmatch(*pattern, what, 0))
            return true;
    return false;
}

bool must_do_without(const char *something) {
    char what[160];
    snprintf(what, sizeof what, "%s with %s", announced, something);
    return is_left_out(what);
}

void entry_add(struct entry *entry, bool incoming, int peer, int bytes) {
    assert(entry->message_count < LENGTH(entry->messages));
    if (peer != MPI_PROC_NULL)
        entry->messages[entry->message_count++] = (struct message){incoming, entry->comm.peers[peer], bytes};
}

static void write_ranks(const char *key, const int *ranks, int count) {
    fprintf(file, "\"%s\":[", key);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%d", i ? "," : "", ranks[i]);
    fputs("],", file);
}

void ledger_write(const struct entry *entry) {
    const struct comm *comm = &entry->comm;
    fprintf(file, "{\"function\":\"%s\",\"variant\":\"%s\",\"kind\":\"%s\",\"class\":\"%s\",\"name\":\"%s\",", entry->function,
            entry->variant, entry->kind, entry->class ? entry->class : "", comm->name);
    write_ranks("members", comm->members, comm->size);
    write_ranks("remote", comm->peers, comm->is_inter ? comm->peer_count : 0);
    fputs("\"messages\":[", file);
    for (int i = 0; i < entry->message_count; i++) {
        struct message message = entry->messages[i];
        fprintf(file, "%s{\"incoming\":%s,\"peer\":%d,\"bytes\":%d}", i ? "," : "", message.incoming ? "true" : "false",
                message.peer, message.bytes);
    }
    fputs("]}\n", file);
}

void ledger_announce(int step, const char *what) {
    fprintf(file, "{\"step\":%d,\"next\":\"%s\"}\n", step, what);
    fflush(file);
    snprintf(announced, sizeof announced, "%s", what);
}

void ledger_feature(const char *name) {
    fprintf(file, "{\"feature\":\"%s\"}\n", name);
    fflush(file);
}
