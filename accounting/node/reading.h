/* What a ledger says of its rank. Both routes lead through here. */
#ifndef MPIACCT_NODE_READING_H
#define MPIACCT_NODE_READING_H

#include "accounting/node/calls.h"
#include "accounting/node/peers.h"
#include "accounting/node/regions.h"

struct reading {
    struct ledger_header header; /* with its texts terminated */
    struct metrics metrics;
    struct calls calls;
    struct regions regions;
    struct peers peers;
    bool sampled;
    char last_call[LEDGER_NAME_SIZE]; /* empty if it was in none */
    uint64_t last_call_ns;
};

/* Reads the first size bytes of a ledger, which may be anything and need not be aligned. end is
 * when the rank ended, or the present if it has not. Call reading_clear after a success. */
bool reading_parse(struct reading *reading, const void *bytes, size_t size, uint64_t end,
                   struct error *error);

/* The same from a descriptor that the job has sent, and may still write to. */
bool reading_load(struct reading *reading, int fd, uint64_t end, struct error *error);

/* Whether fd is a ledger's kind of file, which can neither change size nor make us wait. */
bool reading_is_safe(int fd);

void reading_clear(struct reading *reading);

#endif
