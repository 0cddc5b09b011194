/* Finds the jobs of a request that its reader may see. For use inside the store. */
#ifndef MPIACCT_STORE_FIND_H
#define MPIACCT_STORE_FIND_H

#include "accounting/store/sql.h"

#define NO_SELECTOR UINT32_MAX
#define WHOLE_JOB INT64_MIN

/* A job has one for each selector that names it. A listing holds all at once, so it is small. */
struct match {
    int64_t job;
    uint32_t selector;
    GQuark cluster;
    uint32_t raw_id;
    uint32_t array_id;
    uint32_t array_task;
    uint32_t submit;
    uint32_t arrival; /* orders the jobs of one id until Slurm has confirmed them */
    bool confirmed;
    bool resized;
    bool wanted;
    bool nodes_unknown; /* Slurm has not told them, and the filter has some */
};

/* The request's filter, or one that takes every job. */
const Query__Filter *find_filter(const Query__Request *request);

/* The number of the step that a match names, or WHOLE_JOB. */
int64_t find_step(const Query__Request *request, const struct match *match);

/* Returns matches in sacct's order, with those of one job side by side in the order of steps. */
GArray *find_jobs(struct store *store, const Query__Request *request,
                  const struct store_reader *reader);

#endif
