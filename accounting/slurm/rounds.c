#include "accounting/slurm/rounds.h"

#include <string.h>
#include <unistd.h>

#include "accounting/slurm/dbd.h"
#include "accounting/slurm/summary.h"
#include "common/clock.h"

enum {
    ASK_BATCH = 200,
    WATCH_BATCH = 2000,
    /* The pause between asks grows by a quarter each time. */
    FIRST_PAUSE_MS = 400,
    LONGEST_PAUSE_MS = S_PER_HOUR * 1000,
    PLACEHOLDER_ASKS = 10, /* a quarter of a minute; slurmctld fills one in within 5 s */
    EAGER_ASKS = 14,       /* half a minute */
    MOST_ASKS = 200,       /* a week */
    /* A record that ends this many seconds after its job may be of a later job with the same id,
     * which slurmdbd has yet to hear of. */
    LATE_END = 2,
};

struct round {
    const struct follower *follower;
    struct dbd *dbd;
    GArray *jobs;
    enum { UNASKED, GRANTED, DENIED } right_to_write;
};

static struct followed_job *job_at(const struct round *round, size_t index)
{
    return &g_array_index(round->jobs, struct followed_job, index);
}

/* Returns how many rows have this id, and sets *first to the first. */
static size_t rows_with_id(const GArray *rows, uint32_t raw_id, const struct slurm_job **first)
{
    size_t count = 0;

    *first = NULL;
    for (unsigned i = 0; i < rows->len; i++) {
        const struct slurm_job *const row = &g_array_index(rows, struct slurm_job, i);
        if (row->raw_id == raw_id && count++ == 0)
            *first = row;
    }
    return count;
}

static bool has_ended(const struct resolution *found)
{
    return found->match && found->match->details.has_end_time;
}

/* Whether the job's end is not in sight: all that we have of it are snapshots. */
static bool is_under_way(const struct resolution *found)
{
    const uint64_t *const tally = found->totals.tally;

    return !found->match->placeholder && tally[TALLY_OPEN_RECORDS] == tally[TALLY_RECORDS];
}

/* When to ask again about a job with which we are not done. */
static int64_t next_ask(const struct followed_job *job, const struct resolution *found)
{
    int64_t pause = FIRST_PAUSE_MS;

    if (found->match && !has_ended(found) && (job->asks >= EAGER_ASKS || is_under_way(found)))
        return ASK_WHEN_ENDED;
    if (job->asks >= MOST_ASKS)
        return ASK_NEVER;
    for (int64_t i = 0; i < job->asks && pause < LONGEST_PAUSE_MS; i++)
        pause += pause / 4;
    return ask_clock() + pause;
}

static bool is_ripe(const struct followed_job *job, const struct resolution *found)
{
    return has_ended(found) && (!found->match->placeholder || job->asks >= PLACEHOLDER_ASKS);
}

/* Whether Slurm has no more to say about a job that has ended. */
static bool is_final(const struct followed_job *job, const struct resolution *found)
{
    const int64_t last_record = (int64_t)(found->totals.tally[TALLY_LAST_US] / US_PER_S);

    return job->asks >= EAGER_ASKS ||
           (!found->steps_open && !found->match->steps_guessed && !found->match->placeholder &&
            last_record <= found->match->details.end_time + LATE_END);
}

/* Asks first, because libslurm ends the process when slurmdbd denies a change. */
static bool may_write(struct round *round, struct error *error)
{
    if (round->right_to_write == UNASKED) {
        g_autofree struct rights *rights = g_new0(struct rights, 1);
        struct config config = {0};
        rights->uid = geteuid();
        if (!dbd_get_rights(round->dbd, rights, error))
            return false;
        config_add_slurm(&config);
        round->right_to_write =
            rights->is_operator || config_is_slurm_admin(&config, rights->uid) ? GRANTED : DENIED;
        config_clear(&config);
    }
    return round->right_to_write == GRANTED ||
           fail(error,
                "jobs get no summary: run `sacctmgr add user %s account=root "
                "adminlevel=Operator`, or set SummaryField=none",
                g_get_user_name());
}

static bool write_summary(struct round *round, const struct resolution *found, struct error *error)
{
    const enum summary_field field = round->follower->field;
    const struct slurm_job *const row = found->match;
    const char *const present =
        field == SUMMARY_ADMIN_COMMENT ? row->admin_comment : row->system_comment;
    g_autofree char *summary = summary_create(&found->totals);

    if (field == SUMMARY_NONE || !summary_may_replace(present) || g_strcmp0(present, summary) == 0)
        return true;
    return may_write(round, error) && dbd_set_comment(round->dbd, row, field, summary, error);
}

static bool ask_again(const struct round *round, const struct followed_job *job, int64_t time,
                      struct error *error)
{
    store_begin(round->follower->store);
    store_ask_again(round->follower->store, job, time);
    return store_commit(round->follower->store, error);
}

/* A transaction for each job, so that records do not wait long for their turn. */
static bool take_details(const struct round *round, struct followed_job *job, const GArray *rows,
                         struct resolution *found, struct error *error)
{
    const struct follower *const follower = round->follower;
    const struct slurm_job *first;
    const size_t count = rows_with_id(rows, job->raw_id, &first);

    store_begin(follower->store);
    store_resolve(follower->store, follower->cluster, job, first, count, found);
    store_ask_again(follower->store, job, next_ask(job, found));
    return store_commit(follower->store, error);
}

/* All details come first, and each job's next ask with them: a summary that ends this process
 * then holds up no other job. */
static bool ask(struct round *round, struct error *error)
{
    const size_t count = round->jobs->len;
    const GArray *const rows = dbd_get_jobs(round->dbd, job_at(round, 0), count, error);
    struct resolution *const found = g_new0(struct resolution, count);
    bool ok = rows != NULL;

    for (size_t i = 0; ok && i < count; i++)
        ok = take_details(round, job_at(round, i), rows, &found[i], error);
    for (size_t i = 0; ok && i < count; i++) {
        struct error problem;
        if (!is_ripe(job_at(round, i), &found[i]))
            continue;
        if (!write_summary(round, &found[i], &problem))
            round->follower->warn(&problem);
        else if (is_final(job_at(round, i), &found[i]))
            ok = ask_again(round, job_at(round, i), ASK_NEVER, error);
    }
    g_free(found);
    return ok;
}

static bool wake_if_ended(const struct round *round, struct followed_job *job, const GArray *ended,
                          struct error *error)
{
    const struct slurm_job *rows;
    const size_t count = rows_with_id(ended, job->raw_id, &rows);

    for (size_t i = 0; i < count; i++)
        if (rows[i].details.submit_time == job->submit_time) {
            job->asks = 0;
            return ask_again(round, job, ask_clock(), error);
        }
    return true;
}

static bool watch(struct round *round, struct error *error)
{
    for (size_t start = 0; start < round->jobs->len; start += WATCH_BATCH) {
        const size_t count = MIN(round->jobs->len - start, WATCH_BATCH);
        const GArray *const ended = dbd_get_ended(round->dbd, job_at(round, start), count, error);
        if (!ended)
            return false;
        for (size_t i = start; i < start + count; i++)
            if (!wake_if_ended(round, job_at(round, i), ended, error))
                return false;
    }
    return true;
}

/* Does work on the jobs whose time to ask is from first to last. */
static bool run(const struct follower *follower, int64_t first, int64_t last, unsigned most,
                bool (*work)(struct round *round, struct error *error), struct error *error)
{
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct followed_job));
    struct round round = {.follower = follower, .jobs = jobs};

    if (!store_list_due(follower->store, follower->cluster, first, last, most, jobs, error))
        return false;
    if (jobs->len == 0)
        return true;
    round.dbd = dbd_create(follower->cluster, error);
    const bool ok = round.dbd && work(&round, error);
    dbd_destroy(round.dbd);
    return ok;
}

bool round_ask(const struct follower *follower, struct error *error)
{
    return run(follower, ASK_NEVER + 1, ask_clock(), ASK_BATCH, ask, error);
}

bool round_watch(const struct follower *follower, struct error *error)
{
    return run(follower, ASK_WHEN_ENDED, ASK_WHEN_ENDED, G_MAXUINT, watch, error);
}
