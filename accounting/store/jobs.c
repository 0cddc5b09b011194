#include "accounting/store/jobs.h"

#include "accounting/store/book.h"
#include "common/clock.h"

/* Slurm's answer holds all of a job's steps, so a job with many is asked about less often. */
enum { ASK_DELAY_MS_PER_STEP = 50, LONGEST_ASK_DELAY_MS = 15000 };

int64_t span_distance(int64_t time, int64_t first, int64_t last)
{
    return time < first ? first - time : MAX(time - last, 0);
}

int64_t job_insert(struct store *store, const struct job_key *key)
{
    return sql_insert(sql_bind_text(
        SQL(store, "INSERT INTO jobs (raw_id, restart_count, uid, cluster) VALUES (?, ?, ?, ?)",
            key->raw_id, key->restart_count, key->uid),
        key->cluster));
}

bool job_has_record(struct store *store, int64_t job, int64_t step, const char *node)
{
    return sql_value(sql_bind_text(
        SQL(store, "SELECT 1 FROM records WHERE job = ? AND step = ? AND node = ?", job, step),
        node));
}

static bool load_totals(struct statement *select, struct totals *totals)
{
    if (!sql_row(select)) {
        *totals = (struct totals){0};
        return false;
    }
    columns_read_totals(select, totals);
    sql_stop(select);
    return true;
}

void job_load_totals(struct store *store, int64_t job, struct totals *totals)
{
    load_totals(SQL(store, "SELECT {job totals} FROM jobs WHERE id = ?", job), totals);
}

int64_t job_ask_time(uint64_t steps)
{
    return (int64_t)(clock_ns(CLOCK_REALTIME) / NS_PER_MS +
                     MIN(steps * ASK_DELAY_MS_PER_STEP, LONGEST_ASK_DELAY_MS));
}

static void write_totals(struct store *store, int64_t job, const struct totals *totals)
{
    struct statement *const update =
        SQL(store,
            "UPDATE jobs SET " UNBOOK ","
            " active_until = CASE WHEN submit_time IS NULL THEN ? ELSE active_until END,"
            " {set job totals} WHERE id = ?",
            (int64_t)(totals->tally[TALLY_LAST_US] / US_PER_S));

    sql_run(sql_bind_int(columns_bind_totals(update, totals), job));
}

void job_save_totals(struct store *store, int64_t job, const struct totals *totals)
{
    const int64_t ask_at = job_ask_time(totals->tally[TALLY_STEPS]);

    write_totals(store, job, totals);
    sql_run(SQL(store,
                "UPDATE jobs SET revision = revision + 1, asks = 0,"
                " ask_at = CASE WHEN ask_at < ? THEN ask_at ELSE ? END WHERE id = ?",
                ask_at, ask_at, job));
}

void job_save_progress(struct store *store, int64_t job, const struct totals *totals)
{
    if (sql_value(SQL(
            store, "SELECT ask_at IS NOT NULL AND end_time IS NULL FROM jobs WHERE id = ?", job)))
        write_totals(store, job, totals);
    else
        job_save_totals(store, job, totals);
}

void job_save_details(struct store *store, int64_t job, const Query__Details *details)
{
    struct statement *const update =
        SQL(store, "UPDATE jobs SET " UNBOOK ", active_until = ?, {set job details} WHERE id = ?",
            details->has_end_time ? details->end_time : INT64_MAX);

    sql_run(sql_bind_int(columns_bind_details(update, LEVEL_JOB, details), job));
}

void step_load_totals(struct store *store, int64_t job, int64_t step, struct totals *totals)
{
    if (!load_totals(
            SQL(store, "SELECT {step totals} FROM steps WHERE job = ? AND step = ?", job, step),
            totals))
        sql_run(SQL(store, "INSERT INTO steps (job, step) VALUES (?, ?)", job, step));
}

void step_save_totals(struct store *store, int64_t job, int64_t step, const struct totals *totals)
{
    struct statement *const update =
        sql_start(store, "UPDATE steps SET {set step totals} WHERE job = ? AND step = ?");

    sql_run(sql_bind_int(sql_bind_int(columns_bind_totals(update, totals), job), step));
}

void step_save_details(struct store *store, int64_t job, int64_t step,
                       const Query__Details *details)
{
    struct statement *const update =
        sql_start(store, "UPDATE steps SET {set step details} WHERE job = ? AND step = ?");

    columns_bind_details(update, LEVEL_STEP, details);
    sql_run(sql_bind_int(sql_bind_int(update, job), step));
}
