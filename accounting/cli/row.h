/* One line of any view. */
#ifndef MPIACCT_CLI_ROW_H
#define MPIACCT_CLI_ROW_H

#include "accounting/store/totals.h"

enum view { VIEW_JOBS, VIEW_RANKS, VIEW_NODES, VIEW_CALLS, VIEW_RUNS, VIEW_COUNT };

/* What does not apply to the line is NULL. */
struct row {
    const Query__Job *job;
    const Query__Step *step;
    const char *node;
    const Record__Rank *rank;
    const char *function;
    const Record__Run *run; /* a rank's */
    uint32_t run_number;    /* from 1 within the job, or the step that was asked for; or 0 */
    struct totals totals;
};

/* Whether the row is a step's own line in the view of jobs. */
static inline bool row_is_step(const struct row *row)
{
    return row->step && !row->node && !row->function && row->run_number == 0;
}

#endif
