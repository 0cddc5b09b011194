/* A node's totals over the course of a step, at no more than 256 moments however long it runs. */
#ifndef MPIACCT_NODE_TIMELINE_H
#define MPIACCT_NODE_TIMELINE_H

#include "common/record.h"

/* The time since the step's start, then the metrics in the order of record.proto's Timeline. */
enum { TIMELINE_SERIES = 6, TIMELINE_MOMENTS = 256 };

struct timeline {
    size_t count;
    uint64_t spacing; /* between the moments that stay */
    uint64_t moments[TIMELINE_MOMENTS][TIMELINE_SERIES];
};

struct timeline_message {
    Record__Timeline message;
    uint64_t differences[TIMELINE_SERIES][TIMELINE_MOMENTS];
};

/* Older moments are thinned out evenly. The last two always stay, since they give current rates. */
void timeline_add(struct timeline *timeline, uint64_t time_us, const struct metrics *totals);

void timeline_to_message(const struct timeline *timeline, struct timeline_message *out);

#endif
