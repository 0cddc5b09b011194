/* Puts synthetic jobs straight into the collector's store, as if Slurm had told of them. */
#ifndef MPIACCT_BENCH_FILLING_H
#define MPIACCT_BENCH_FILLING_H

#include "accounting/store/sql.h"
#include "bench/synthetic.h"

struct filling {
    struct store *store;
    const char *cluster;
    int64_t now;
    struct error *error;
    unsigned uncommitted;
};

/* Both go on with the transaction in hand. array_id may be 0. */
void filling_add_records(struct filling *filling, const struct synthetic_job *job);
void filling_add_job(struct filling *filling, const struct synthetic_job *job, uint32_t array_id);

/* Commits, and begins the next transaction. Ends the program on failure. */
void filling_commit(struct filling *filling);

/* For a program whose one argument is a size: opens the store, calls fill, and books the jobs. */
int filling_main(int argc, char **argv, void (*fill)(struct filling *filling, uint32_t size));

#endif
