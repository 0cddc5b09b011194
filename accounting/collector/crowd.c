#include "accounting/collector/crowd.h"

struct crowd {
    GHashTable *parties; /* by name */
    size_t turns;
};

struct party {
    const char *name;
    size_t seats;
    GQueue parked; /* oldest first */
    struct lane lane;
};

struct crowd *crowd_create(size_t turns)
{
    struct crowd *const crowd = g_new(struct crowd, 1);

    *crowd = (struct crowd){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), turns};
    return crowd;
}

void crowd_destroy(struct crowd *crowd)
{
    g_hash_table_destroy(crowd->parties);
    g_free(crowd);
}

void crowd_join(struct crowd *crowd, struct seat *seat, const char *name)
{
    struct party *party = g_hash_table_lookup(crowd->parties, name);

    if (!party) {
        party = g_new(struct party, 1);
        *party = (struct party){g_strdup(name), .lane.limit = crowd->turns};
        g_hash_table_insert(crowd->parties, (char *)party->name, party);
    }
    party->seats++;
    crowd_leave(crowd, seat);
    seat->party = party;
}

void crowd_leave(struct crowd *crowd, struct seat *seat)
{
    seat_unpark(seat);
    if (seat->party && --seat->party->seats == 0)
        g_hash_table_remove(crowd->parties, seat->party->name);
    seat->party = NULL;
}

struct lane *seat_lane(const struct seat *seat)
{
    return &seat->party->lane;
}

void seat_park(struct seat *seat, void *client)
{
    seat->link.data = client;
    g_queue_push_tail_link(&seat->party->parked, &seat->link);
}

void seat_unpark(struct seat *seat)
{
    if (seat->link.data)
        g_queue_unlink(&seat->party->parked, &seat->link);
    seat->link.data = NULL;
}

void *crowd_find_idlest(const struct crowd *crowd)
{
    GQueue longest = G_QUEUE_INIT;
    GHashTableIter parties;

    g_hash_table_iter_init(&parties, crowd->parties);
    for (void *party; g_hash_table_iter_next(&parties, NULL, &party);)
        if (((const struct party *)party)->parked.length > longest.length)
            longest = ((const struct party *)party)->parked;
    return g_queue_peek_head(&longest);
}
