/* The rows of jobs and steps, for use inside the store. job is always a row's id. */
#ifndef MPIACCT_STORE_JOBS_H
#define MPIACCT_STORE_JOBS_H

#include "accounting/store/columns.h"

/* How far, in seconds, a node's clock may be from Slurm's. munge allows half of this. */
#define CLOCK_SLACK 600

/* What a node knows of its job. */
struct job_key {
    const char *cluster;
    uint32_t raw_id;
    uint32_t restart_count;
    uint32_t uid;
};

/* How many seconds time lies outside the span from first to last. */
int64_t span_distance(int64_t time, int64_t first, int64_t last);

int64_t job_insert(struct store *store, const struct job_key *key);

/* Whether the job has a record of this step from this node. */
bool job_has_record(struct store *store, int64_t job, int64_t step, const char *node);

void job_load_totals(struct store *store, int64_t job, struct totals *totals);

/* When to ask Slurm about a job of this many steps that has just changed. */
int64_t job_ask_time(uint64_t steps);

/* Also has Slurm asked about the job again, since its summary may have changed. */
void job_save_totals(struct store *store, int64_t job, const struct totals *totals);

/* The same for what a snapshot has changed. Slurm is asked only if we do not await the job's end.
 */
void job_save_progress(struct store *store, int64_t job, const struct totals *totals);

void job_save_details(struct store *store, int64_t job, const Query__Details *details);

/* Creates the step if it is new. */
void step_load_totals(struct store *store, int64_t job, int64_t step, struct totals *totals);
void step_save_totals(struct store *store, int64_t job, int64_t step, const struct totals *totals);
void step_save_details(struct store *store, int64_t job, int64_t step,
                       const Query__Details *details);

#endif
