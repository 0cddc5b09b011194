/* Removes old records, and later their jobs. What they added stays in the books' sums. */
#include "accounting/store/book.h"
#include "accounting/store/entries.h"
#include "accounting/store/jobs.h"
#include "accounting/store/records.h"
#include "common/clock.h"

enum {
    MOST_JOBS = 200,
    MOST_ROWS = 2000, /* of records or steps, in one transaction */
    YOUNG = 1800,     /* seconds. No setting purges what is this recent */
};

/* One piece of work, in one transaction. */
struct sweep {
    struct store *store;
    const char *cluster;
    struct purge *purge;
    int64_t rows_left;
};

/* text takes a time, a cluster and a limit. */
static GArray *list_jobs(const struct sweep *sweep, const char *text, int64_t before)
{
    GArray *const jobs = sql_values(
        sql_bind_int(sql_bind_text(SQL(sweep->store, text, before), sweep->cluster), MOST_JOBS));

    sweep->purge->more |= jobs->len > 0;
    return jobs;
}

#define JOBS_AT(stage, condition)                                                                  \
    "SELECT id FROM jobs j WHERE stage = " stage " AND active_until < ? AND cluster = ?" condition \
    " ORDER BY active_until LIMIT ?"

/* The parts of a heterogeneous job share their runs, so they are sealed together. */
#define LAST_OF_FAMILY                                                \
    " AND NOT EXISTS (SELECT 1 FROM jobs k WHERE k.family = j.family" \
    " AND (k.stage + 0 = " STAGE_UNBOOKED " OR k.active_until + 0 > j.active_until))"

static void seal(const struct sweep *sweep, int64_t before)
{
    struct store *const store = sweep->store;
    g_autoptr(GArray) jobs =
        list_jobs(sweep,
                  sweep->purge->awaits_slurm
                      ? JOBS_AT(STAGE_BOOKED, " AND (ask_at IS NULL OR asks > 0)" LAST_OF_FAMILY)
                      : JOBS_AT(STAGE_BOOKED, LAST_OF_FAMILY),
                  before);

    for (unsigned i = 0; i < jobs->len; i++) {
        const int64_t job = g_array_index(jobs, int64_t, i);
        struct statement *const select =
            SQL(store, "SELECT COALESCE(family, id), active_until, last_us FROM jobs WHERE id = ?",
                job);
        if (!sql_row(select))
            return;
        const int64_t family = sql_int(select);
        const int64_t end = sql_int(select) + CLOCK_SLACK;
        const int64_t last_record = sql_int(select) / (int64_t)US_PER_S;
        sql_stop(select);
        /* Without the + 0, SQLite would go through all booked jobs. */
        sql_run(SQL(store,
                    "UPDATE jobs SET stage = " STAGE_SEALED ", ask_at = NULL"
                    " WHERE (id = ? OR family = ?) AND stage + 0 = " STAGE_BOOKED,
                    family, family));
        sql_run(SQL(store, "DELETE FROM runs WHERE family = ?", family));
        sql_run(SQL(store, "DELETE FROM run_steps WHERE family = ?", family));
        sql_run(sql_bind_text(
            SQL(store,
                "UPDATE books SET sealed_until = {greatest}(sealed_until, ?) WHERE cluster = ?",
                MAX(end, MIN(last_record, end + CLOCK_SLACK))),
            sweep->cluster));
    }
}

static void delete_records(struct sweep *sweep)
{
    struct store *const store = sweep->store;
    g_autoptr(GArray) jobs = list_jobs(sweep, JOBS_AT(STAGE_SEALED, ""), INT64_MAX);

    for (unsigned i = 0; i < jobs->len && sweep->rows_left > 0; i++) {
        const int64_t job = g_array_index(jobs, int64_t, i);
        g_autoptr(GArray) rows = sql_values(
            SQL(store, "SELECT id FROM records WHERE job = ? LIMIT ?", job, sweep->rows_left));
        for (unsigned row = 0; row < rows->len; row++)
            records_delete(store, g_array_index(rows, int64_t, row));
        sweep->rows_left -= rows->len;
        if (sweep->rows_left == 0)
            return;
        sql_run(SQL(store, "UPDATE jobs SET stage = " STAGE_BARE " WHERE id = ?", job));
        sweep->purge->bared++;
    }
}

static void delete_jobs(struct sweep *sweep)
{
    struct store *const store = sweep->store;
    g_autoptr(GArray) jobs = list_jobs(sweep, JOBS_AT(STAGE_BARE, ""), sweep->purge->jobs_before);

    for (unsigned i = 0; i < jobs->len && sweep->rows_left > 0; i++) {
        const int64_t job = g_array_index(jobs, int64_t, i);
        sweep->rows_left -= sql_value(SQL(store, "SELECT steps FROM jobs WHERE id = ?", job));
        sql_run(sql_bind_text(SQL(store,
                                  "UPDATE books SET deleted_until = {greatest}(deleted_until,"
                                  " COALESCE((SELECT end_time FROM entries WHERE job = ?), 0))"
                                  " WHERE cluster = ?",
                                  job),
                              sweep->cluster));
        entries_save(store, job, NULL);
        sql_run(SQL(store, "DELETE FROM steps WHERE job = ?", job));
        sql_run(SQL(store, "DELETE FROM jobs WHERE id = ?", job));
        sweep->purge->deleted++;
    }
}

bool store_purge(struct store *store, const char *cluster, struct purge *purge, struct error *error)
{
    struct purge done = *purge;
    struct sweep sweep = {store, cluster, &done, MOST_ROWS};

    done.more = false;
    store_begin(store);
    delete_records(&sweep);
    if (!done.more)
        delete_jobs(&sweep);
    if (!done.more)
        seal(&sweep, MAX(purge->records_before, purge->jobs_before));
    if (!store_commit(store, error))
        return false;
    *purge = done;
    return true;
}

bool purge_covers(struct store *store, const struct job_key *key, int64_t start, int64_t end)
{
    const char *const cluster = key->cluster;

    if (end + YOUNG > (int64_t)(wall_us() / US_PER_S) ||
        !sql_value(sql_bind_text(
            SQL(store, "SELECT sealed_until >= ? FROM books WHERE cluster = ?", end), cluster)))
        return false;
    struct statement *const select =
        sql_bind_text(SQL(store,
                          "SELECT MAX(stage + 0) >= " STAGE_SEALED
                          " FROM jobs WHERE raw_id = ? AND active_until + 0 >= ?"
                          " AND COALESCE(start_time, first_us {div} 1000000) <= ? AND cluster = ?",
                          key->raw_id, start - CLOCK_SLACK, start + CLOCK_SLACK),
                      cluster);
    int64_t sealed = 0;
    const bool has_job = sql_row(select) && sql_optional(select, &sealed);
    sql_stop(select);
    if (has_job)
        return sealed;
    /* Its job may have been deleted, unless none was that recent. */
    return sql_value(
        sql_bind_text(SQL(store, "SELECT deleted_until >= ? FROM books WHERE cluster = ?",
                          end - 2 * (int64_t)CLOCK_SLACK),
                      cluster));
}
