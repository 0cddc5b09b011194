/* One line of any view. */
#ifndef MPIACCT_CLI_ROW_H
#define MPIACCT_CLI_ROW_H

#include "accounting/model/totals.h"

enum view {
    VIEW_JOBS,
    VIEW_RANKS,
    VIEW_NODES,
    VIEW_CALLS,
    VIEW_RUNS,
    VIEW_SIZES,
    VIEW_REGIONS,
    VIEW_PEERS,
    VIEW_CALLS_BY_RANK,
    VIEW_SIZES_BY_RANK,
    VIEW_REGIONS_BY_RANK,
    VIEW_PEERS_BY_NODE,
    VIEW_COUNT
};

/* What does not apply to the line is NULL. */
struct row {
    const Query__Job *job;
    const Query__Step *step;
    const char *node;
    const char *cpus; /* those that its ranks were bound to */
    const Record__Rank *rank;
    const Record__Run *run; /* a rank's */
    uint32_t run_number;    /* from 1 within the job, or the step that was asked for; or 0 */
    bool sized;             /* call is one size class, and not the whole function */
    const Record__Call *call;
    const Record__Region *region;
    const uint32_t *peer;
    const char *peer_node;
    struct totals totals;
    const struct line *line; /* of a site-wide report, whose rows have nothing else */
};

/* Whether the row stands for a whole job, step or run. */
static inline bool row_is_entry(const struct row *row)
{
    return !row->node && !row->call && !row->region;
}

/* Whether the row is a step's own line in the view of jobs. */
static inline bool row_is_step(const struct row *row)
{
    return row->step && row_is_entry(row) && row->run_number == 0;
}

#endif
