#include "accounting/node/peers.h"

#include <stdlib.h>

#include "accounting/node/rows.h"
#include "common/record.h"

_Static_assert(LEDGER_PEER_OUTSIDE == PEER_OUTSIDE, "ledgers and records agree");

static int compare(const void *a, const void *b)
{
    const uint32_t x = ((const struct ledger_peer *)a)->rank;
    const uint32_t y = ((const struct ledger_peer *)b)->rank;
    return (x > y) - (x < y);
}

static void fold(void *total_row, const void *part_row)
{
    struct ledger_peer *const total = total_row;
    const struct ledger_peer *const part = part_row;

    total->sent = metric_sum(total->sent, part->sent);
    total->messages = metric_sum(total->messages, part->messages);
}

static const struct row_type type = {sizeof(struct ledger_peer), SIZE_MAX, compare, fold};

void peers_read(struct peers *peers, const struct ledger_entry *entries, size_t count)
{
    size_t room = 1;

    for (size_t i = 0; i < count; i++)
        room += entries[i].kind == ENTRY_PEERS ? PEERS_PER_ENTRY : 0;
    *peers = (struct peers){.rows = calloc(room, sizeof *peers->rows), .known = true};
    for (size_t i = 0; peers->rows && i < count; i++)
        for (size_t k = 0; entries[i].kind == ENTRY_PEERS && k < PEERS_PER_ENTRY; k++) {
            const struct ledger_peer *const peer = &entries[i].peers[k];
            if (peer->messages == 0)
                continue;
            peers->known &= peer->rank != LEDGER_PEER_UNKNOWN;
            peers->rows[peers->count].rank = peer->rank;
            fold(&peers->rows[peers->count++], peer);
        }
    if (peers->rows && peers->known)
        peers->count = rows_sort(&type, peers->rows, peers->count);
    else
        peers_clear(peers);
}

void peers_copy(struct peers *copy, const struct peers *peers)
{
    *copy = (struct peers){0};
    copy->known =
        peers->known && rows_add(&type, &copy->rows, &copy->count, peers->rows, peers->count);
}

void peers_clear(struct peers *peers)
{
    free(peers->rows);
    *peers = (struct peers){0};
}
