/* How the store learns what Slurm knows of its jobs.
 *
 * Each change to a job's totals raises its revision and makes it due. Whoever follows Slurm takes
 * the due jobs, hands in Slurm's rows for their ids, and says when to ask again. All of that is in
 * the store, so a restart loses nothing. */
#ifndef MPIACCT_STORE_FOLLOW_H
#define MPIACCT_STORE_FOLLOW_H

#include <glib.h>

#include "accounting/model/totals.h"
#include "accounting/store/store.h"
#include "common/clock.h"

/* Times to ask are milliseconds since 1970, or one of the two below. */
static inline int64_t ask_clock(void)
{
    return (int64_t)(clock_ns(CLOCK_REALTIME) / NS_PER_MS);
}

#define ASK_NEVER INT64_C(0)
#define ASK_WHEN_ENDED INT64_MAX

struct followed_job {
    int64_t row;
    uint32_t raw_id;
    uint32_t restart_count;
    uint32_t uid;
    int64_t submit_time; /* 0 until Slurm has confirmed the job */
    uint32_t array_id;   /* 0 if it is in no array */
    uint32_t array_task;
    int64_t revision;
    int64_t asks; /* since the last change */
};

struct slurm_step {
    uint32_t step_id;
    Query__Details details;
};

/* One row of Slurm's accounting. A requeue or a wrap of the ids makes another with the same id. */
struct slurm_job {
    uint32_t raw_id;
    uint32_t uid;
    bool placeholder; /* its user, name, partition and array are not there yet */
    Query__Details details;
    struct slurm_step *steps;
    size_t step_count;
    bool steps_guessed; /* a step's end and state may be only its job's */
    uint32_t state;     /* Slurm's number */
    const char *admin_comment;
    const char *system_comment;
};

/* Appends a followed_job for each job whose time to ask is from first to last, earliest first. */
bool store_list_due(struct store *store, const char *cluster, int64_t first, int64_t last,
                    unsigned most, GArray *jobs, struct error *error);

/* The earliest time to ask about any job, or ASK_NEVER. */
bool store_next_due(struct store *store, const char *cluster, int64_t *time, struct error *error);

/* The rest go between store_begin and store_commit. */

/* What store_resolve found. */
struct resolution {
    const struct slurm_job *match; /* NULL if Slurm has no row for the job yet */
    bool steps_open;               /* Slurm has not told the end of every step */
    struct totals totals;
};

/* Takes the job's details from its own among rows, which are all those with its raw id in the
 * order of their submit times. Records that belong to another of them move there. Updates job. */
void store_resolve(struct store *store, const char *cluster, struct followed_job *job,
                   const struct slurm_job *rows, size_t count, struct resolution *resolution);

/* Counts an ask and sets the time of the next. A job that has changed meanwhile is due soon. */
void store_ask_again(struct store *store, const struct followed_job *job, int64_t time);

#endif
