/* Whether a job passes a Query__Filter, by the rules of sacct. For use inside the store. */
#ifndef MPIACCT_STORE_FILTER_H
#define MPIACCT_STORE_FILTER_H

#include "accounting/model/query.pb-c.h"

#include <stdbool.h>

/* What a filter looks at. Until Slurm has told the job's times, they are those of its records. */
struct candidate {
    const char *cluster;
    const char *state; /* this and the other texts may be NULL */
    const char *name;
    const char *account;
    const char *partition;
    const char *qos;
    const char *wckey;
    int64_t uid;
    int64_t gid; /* -1 if it is not known */
    int64_t submit;
    int64_t eligible;
    int64_t start;
    int64_t end; /* INT64_MAX while it runs */
    bool was_suspended;
};

/* Leaves out nodes and programs. by_id says that the job was asked for by its id. */
bool filter_takes_job(const Query__Filter *filter, const struct candidate *job, bool by_id);

bool filter_takes_step(const Query__Filter *filter, const Query__Details *step);
bool filter_takes_cluster(const Query__Filter *filter, const char *cluster);
bool filter_takes_program(const Query__Filter *filter, const char *program);

/* Whether a filter is short enough to be tried on every job of a store. */
bool filter_is_reasonable(const Query__Filter *filter);

#endif
