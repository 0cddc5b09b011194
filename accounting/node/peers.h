/* What a rank has sent to each other rank, in their order. */
#ifndef MPIACCT_NODE_PEERS_H
#define MPIACCT_NODE_PEERS_H

#include <stdbool.h>

#include "common/ledger.h"

struct peers {
    struct ledger_peer *rows;
    size_t count;
    bool known; /* they hold all of the rank's point-to-point and one-sided traffic */
};

/* Both leave peers unknown if memory runs out. */
void peers_read(struct peers *peers, const struct ledger_entry *entries, size_t count);
void peers_copy(struct peers *copy, const struct peers *peers);

void peers_clear(struct peers *peers);

#endif
