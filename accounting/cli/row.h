/* One line of any view. */
#ifndef MPIACCT_CLI_ROW_H
#define MPIACCT_CLI_ROW_H

#include "accounting/store/totals.h"

enum view { VIEW_JOBS, VIEW_RANKS, VIEW_NODES, VIEW_CALLS, VIEW_COUNT };

/* What does not apply to the line is NULL. */
struct row {
    const Query__Job *job;
    const Query__Step *step;
    const char *node;
    const Record__Rank *rank;
    const char *function;
    struct totals totals;
};

#endif
