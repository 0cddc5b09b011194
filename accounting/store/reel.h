/* A job's records in the order of their steps and nodes, for use inside the store. They are read
 * ahead, since each statement is a round trip to MariaDB. A reel may outlast its transaction. */
#ifndef MPIACCT_STORE_REEL_H
#define MPIACCT_STORE_REEL_H

#include "accounting/store/sql.h"

#define REEL_ANY_STEP INT64_MIN

/* Set the first two, and leave the rest zero. */
struct reel {
    int64_t job;
    uint64_t records; /* by the job's totals */
    GQueue ahead;
    bool ended;        /* no record follows those ahead */
    int64_t next_step; /* as in the column, where the batch script's is negative */
    char *next_node;   /* the least name in that step that is yet to come. NULL at first */
};

/* Reads the records of those jobs that have few, all at once. Up to SQL_BUNCH new reels. */
void reels_read_ahead(struct store *store, struct reel *reels, size_t count);

/* The next blob of this step, or NULL. Any that are left of earlier steps are passed over. */
GBytes *reel_next(struct store *store, struct reel *reel, int64_t step);

void reel_clear(struct reel *reel);

#endif
