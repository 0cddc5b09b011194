/* What a node's network interfaces move during a step. */
#ifndef MPIACCT_NODE_INTERFACES_H
#define MPIACCT_NODE_INTERFACES_H

#include "accounting/node/board.h"
#include "common/metrics.h"

/* Set board and sysfs, and the rest to zero. */
struct interfaces {
    struct board board;
    const char *sysfs;
    struct network network;
    uint64_t claimed[NET_COUNTERS];
    bool started;
    bool shared;
    struct error problem; /* empty unless a reading has failed */
};

/* Takes a reading, and sets the NET and JOB_NET metrics unless one has failed. */
void interfaces_read(struct interfaces *interfaces, struct metrics *metrics);

#endif
