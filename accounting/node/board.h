/* A file in RunDir through which a node's steps learn of each other. They hold locks on it, which
 * the kernel drops however a step ends. */
#ifndef MPIACCT_NODE_BOARD_H
#define MPIACCT_NODE_BOARD_H

#include "common/network.h"

struct board {
    int fd; /* -1 if there is no board: the step then takes itself to be alone */
    uint32_t job;
    uint64_t switches; /* the board's count of them when we joined */
};

/* Every step joins, measured or not, for as long as its process lives. It needs root. */
struct board board_join(const char *run_dir, uint32_t job);

/* Whether another job is on the node, or has begun a step since we joined. */
bool board_is_shared(const struct board *board);

/* A reading and its claim go between these two, so that claims are made in the readings' order. */
void board_hold(const struct board *board);
void board_release(const struct board *board);

/* Of the node's traffic up to network's last reading, adds to claimed what none of the job's
 * measured steps has claimed yet. own is what this step has seen since its last claim, or NULL if
 * this is its first reading. */
void board_claim(const struct board *board, const struct network *network, const uint64_t *own,
                 uint64_t claimed[NET_COUNTERS]);

/* Call after the step's last claim. */
void board_stop_claiming(const struct board *board);

#endif
