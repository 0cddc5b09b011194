#include "accounting/collector/lane.h"

static bool admit(struct lane *lane, struct ticket *ticket)
{
    ticket->admitted = lane->used + ticket->cost <= lane->limit;
    if (ticket->admitted)
        lane->used += ticket->cost;
    return ticket->admitted;
}

void lane_enter(struct lane *lane, struct ticket *ticket, size_t cost, struct event *wake)
{
    *ticket = (struct ticket){lane, cost, .wake = wake, .link.data = ticket};
    if (!g_queue_is_empty(&lane->waiting) || !admit(lane, ticket))
        g_queue_push_tail_link(&lane->waiting, &ticket->link);
}

void lane_leave(struct ticket *ticket)
{
    struct lane *const lane = ticket->lane;

    if (!lane)
        return;
    if (ticket->admitted)
        lane->used -= ticket->cost;
    else
        g_queue_unlink(&lane->waiting, &ticket->link);
    *ticket = (struct ticket){0};

    for (struct ticket *next; (next = g_queue_peek_head(&lane->waiting)) && admit(lane, next);) {
        g_queue_pop_head_link(&lane->waiting);
        event_active(next->wake, EV_READ, 0);
    }
}
