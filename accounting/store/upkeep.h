/* Books the jobs that have ended, and purges those that are old. */
#ifndef MPIACCT_STORE_UPKEEP_H
#define MPIACCT_STORE_UPKEEP_H

#include "accounting/store/book.h"
#include "common/config.h"

struct upkeep {
    const char *cluster;
    int64_t now;
    unsigned batch; /* the jobs to book in one transaction */
    /* Called between transactions, to let others write. Returns whether to go on. May be NULL. */
    bool (*pause)(void *context);
    void *context;

    uint64_t booked;
    struct purge purge;
};

/* Books the jobs of all clusters, and purges those of its own by PurgeRanksAfter and
 * PurgeJobsAfter. */
bool upkeep_run(struct store *store, const struct config *config, struct upkeep *upkeep,
                struct error *error);

/* Jobs that should have been dealt with some minutes ago. */
struct arrears {
    int64_t unbooked;
    int64_t unasked; /* of Slurm */
};

bool upkeep_count_arrears(struct store *store, const char *cluster, int64_t now,
                          struct arrears *arrears, struct error *error);

#endif
