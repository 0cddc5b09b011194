/* A limit on the work in progress, with a queue for the rest. For the event loop's thread only. */
#ifndef MPIACCT_COLLECTOR_LANE_H
#define MPIACCT_COLLECTOR_LANE_H

#include <event2/event.h>
#include <glib.h>
#include <stdbool.h>

/* Set limit, and zero the rest. */
struct lane {
    size_t limit;
    size_t used;
    GQueue waiting;
};

/* All zero is a ticket that is in no lane. */
struct ticket {
    struct lane *lane;
    size_t cost;
    bool admitted;
    struct event *wake; /* made active on admission */
    GList link;
};

/* Admits the ticket at once if there is room and no one waits, or else when its turn has come. */
void lane_enter(struct lane *lane, struct ticket *ticket, size_t cost, struct event *wake);

/* Gives up the ticket's place, or its turn. */
void lane_leave(struct ticket *ticket);

#endif
