/* The collector's clients by who is behind them, so that whoever asks too much waits for their own
 * turn, and loses their own connections. For the event loop's thread only. */
#ifndef MPIACCT_COLLECTOR_CROWD_H
#define MPIACCT_COLLECTOR_CROWD_H

#include "accounting/collector/lane.h"

struct crowd;

/* One client's place. All zero is in no party. */
struct seat {
    struct party *party;
    GList link;
};

/* Each party gets a lane with this limit. */
struct crowd *crowd_create(size_t turns);
void crowd_destroy(struct crowd *crowd);

/* Moves the seat to the party of that name. Leave the former party's lane first. */
void crowd_join(struct crowd *crowd, struct seat *seat, const char *name);
void crowd_leave(struct crowd *crowd, struct seat *seat);

struct lane *seat_lane(const struct seat *seat);

/* A parked client waits for input or for its turn, so no thread has it. */
void seat_park(struct seat *seat, void *client);
void seat_unpark(struct seat *seat);

/* The client that has been parked the longest in the party that has the most, or NULL. */
void *crowd_find_idlest(const struct crowd *crowd);

#endif
