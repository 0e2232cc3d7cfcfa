/* The rank's own record of what it did, in the file ledger.RANK: a JSON object on each line. */
#ifndef LEDGER_H
#define LEDGER_H

#include "comms.h"

/* One call, as docs/counting.md has it counted. */
struct entry {
    char function[48];
    const char *variant, *kind;
    const char *class; /* of a collective, on the ranks that record it */
    struct comm comm;
    int message_count;
    struct message {
        bool incoming;
        int peer, bytes;
    } messages[MAX_RANKS];
};

/* Functions and variants that match one of the shell patterns are not to be called. */
void ledger_open(char **left_out);
void ledger_close(void);
bool is_left_out(const char *what);

/* Whether the announced step must do without something: the pattern is matched against "STEP with SOMETHING". */
bool must_do_without(const char *something);

/* The peer is a rank in the entry's communicator. */
void entry_add(struct entry *entry, bool incoming, int peer, int bytes);
void ledger_write(const struct entry *entry);

/* Says what comes next, in case the rank does not live through it. */
void ledger_announce(int step, const char *what);

/* Notes the use of something that is not counted, for the test of coverage. */
void ledger_feature(const char *name);
#define FEATURE(function, ...) (ledger_feature(#function), function(__VA_ARGS__))

#endif
