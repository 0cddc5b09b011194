/* The rows of jobs and steps, for use inside the store. job is always a row's id. */
#ifndef MPIACCT_STORE_JOBS_H
#define MPIACCT_STORE_JOBS_H

#include "accounting/store/columns.h"
#include "accounting/store/sheet.h"

/* How far, in seconds, a node's clock may be from Slurm's. munge allows half of this. */
#define CLOCK_SLACK 600

/* What a node knows of its job. */
struct job_key {
    const char *cluster;
    uint32_t raw_id;
    uint32_t restart_count;
    uint32_t uid;
};

struct job_row {
    struct sheet_row row; /* by id */
    struct job_key key;
    int64_t family; /* its own id, if it is no part of a heterogeneous job */
    bool confirmed;
    bool ended;
    bool sealed;
    int64_t submit_time;
    int64_t active_until;
    int64_t revision;
    int64_t asks;
    int64_t ask_at;
    struct totals totals;
    struct job_row *next_namesake;
};

struct step_row {
    struct sheet_row row; /* by job and step */
    struct totals totals;
};

extern const struct sheet_table job_table, step_table;

/* Goes through the jobs with the key's cluster and raw id. Begin with NULL. */
struct job_row *job_next_namesake(struct sheet *sheet, const struct job_key *key,
                                  struct job_row *previous);
void job_expect_namesakes(struct sheet *sheet, const struct job_key *key);

struct job_row *job_create(struct sheet *sheet, const struct job_key *key);

/* Call this after a change to its totals. Slurm is then asked about the job again, unless the
 * change is from a snapshot and we await the job's end. */
void job_changed(struct job_row *job, bool by_snapshot);

/* How many seconds time lies outside the span from first to last. */
int64_t span_distance(int64_t time, int64_t first, int64_t last);

void job_load_totals(struct store *store, int64_t job, struct totals *totals);

/* When to ask Slurm about a job of this many steps that has just changed. */
int64_t job_ask_time(uint64_t steps);

void job_save_details(struct store *store, int64_t job, const Query__Details *details);

void step_save_details(struct store *store, int64_t job, int64_t step,
                       const Query__Details *details);

#endif
