#include "accounting/store/jobs.h"

#include "accounting/store/book.h"
#include "accounting/store/follow.h"
#include "common/clock.h"

/* Slurm's answer holds all of a job's steps, so a job with many is asked about less often. */
enum { ASK_DELAY_MS_PER_STEP = 50, LONGEST_ASK_DELAY_MS = 15000 };

int64_t span_distance(int64_t time, int64_t first, int64_t last)
{
    return time < first ? first - time : MAX(time - last, 0);
}

#define JOB_COLUMNS                                                                    \
    "raw_id, restart_count, uid, cluster, COALESCE(family, id), end_time IS NOT NULL," \
    " stage >= " STAGE_SEALED ", submit_time, active_until, revision, asks, ask_at, {job totals}"

static void read_job(struct sheet *sheet, struct statement *select, void *row)
{
    struct job_row *const job = row;

    (void)sheet;
    job->key.raw_id = (uint32_t)sql_int(select);
    job->key.restart_count = (uint32_t)sql_int(select);
    job->key.uid = (uint32_t)sql_int(select);
    job->key.cluster = g_intern_string(sql_text(select));
    job->family = sql_int(select);
    job->ended = sql_int(select);
    job->sealed = sql_int(select);
    job->confirmed = sql_optional(select, &job->submit_time);
    job->active_until = sql_int(select);
    job->revision = sql_int(select);
    job->asks = sql_int(select);
    job->ask_at = sql_int(select);
    columns_read_totals(select, &job->totals);
}

static void write_job(struct store *store, const void *row)
{
    const struct job_row *const job = row;
    struct statement *const insert =
        SQL(store,
            "INSERT INTO jobs (id, raw_id, restart_count, uid, active_until, revision, asks,"
            " ask_at, cluster, {job totals}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?,"
            " {marks for job totals}) {if key} (id) {then set} " UNBOOK ","
            " active_until = {new}active_until{end new}, revision = {new}revision{end new}, asks = "
            "{new}asks{end new},"
            " ask_at = {new}ask_at{end new}, {renew job totals}",
            job->row.key.first, job->key.raw_id, job->key.restart_count, job->key.uid,
            job->active_until, job->revision, job->asks, job->ask_at);

    sql_run(columns_bind_totals(sql_bind_text(insert, job->key.cluster), &job->totals));
}

const struct sheet_table job_table = {
    sizeof(struct job_row), KEY_ONE,
    .by_job = true,         .select = "SELECT id, " JOB_COLUMNS " FROM jobs",
    .condition = "id = ?",  .read = read_job,
    .write = write_job,
};

/* The jobs of all clusters with one raw id, in the order of their ids. */
struct namesakes {
    struct sheet_row row;
    struct job_row *first;
};

static void link_namesake(struct namesakes *namesakes, struct job_row *job)
{
    struct job_row **place = &namesakes->first;

    while (*place && (*place)->row.key.first < job->row.key.first)
        place = &(*place)->next_namesake;
    job->next_namesake = *place;
    *place = job;
}

static void read_namesake(struct sheet *sheet, struct statement *select, void *namesakes)
{
    struct job_row *const job = sheet_place(sheet, &job_table, ROW_KEY(sql_int(select), 0));

    if (!job->row.loaded)
        read_job(sheet, select, job);
    job->row.loaded = job->row.exists = true;
    link_namesake(namesakes, job);
}

static const struct sheet_table namesake_table = {
    sizeof(struct namesakes),
    KEY_ONE,
    .select = "SELECT raw_id, id, " JOB_COLUMNS " FROM jobs",
    .condition = "raw_id = ?",
    .read = read_namesake,
};

static struct namesakes *namesakes_of(struct sheet *sheet, const struct job_key *key)
{
    return sheet_get(sheet, &namesake_table, ROW_KEY(key->raw_id, 0));
}

struct job_row *job_next_namesake(struct sheet *sheet, const struct job_key *key,
                                  struct job_row *previous)
{
    struct job_row *job = previous ? previous->next_namesake : namesakes_of(sheet, key)->first;

    while (job && !g_str_equal(job->key.cluster, key->cluster))
        job = job->next_namesake;
    return job;
}

void job_expect_namesakes(struct sheet *sheet, const struct job_key *key)
{
    sheet_expect(sheet, &namesake_table, ROW_KEY(key->raw_id, 0));
}

struct job_row *job_create(struct sheet *sheet, const struct job_key *key)
{
    const int64_t id = sheet_new_job_id(sheet);
    struct job_row *const job = sheet_get(sheet, &job_table, ROW_KEY(id, 0));

    job->key = *key;
    job->family = id;
    link_namesake(namesakes_of(sheet, key), job);
    job_changed(job, false);
    return job;
}

void job_changed(struct job_row *job, bool by_snapshot)
{
    const int64_t ask_at = job_ask_time(job->totals.tally[TALLY_STEPS]);

    job->row.changed = true;
    if (!job->confirmed)
        job->active_until = (int64_t)(job->totals.tally[TALLY_LAST_US] / US_PER_S);
    if (by_snapshot && job->ask_at != ASK_NEVER && !job->ended)
        return;
    job->revision++;
    job->asks = 0;
    job->ask_at = job->ask_at != ASK_NEVER ? MIN(job->ask_at, ask_at) : ask_at;
}

void job_load_totals(struct store *store, int64_t job, struct totals *totals)
{
    struct statement *const select = SQL(store, "SELECT {job totals} FROM jobs WHERE id = ?", job);

    *totals = (struct totals){0};
    if (sql_row(select))
        columns_read_totals(select, totals);
    sql_stop(select);
}

int64_t job_ask_time(uint64_t steps)
{
    return ask_clock() + (int64_t)MIN(steps * ASK_DELAY_MS_PER_STEP, LONGEST_ASK_DELAY_MS);
}

void job_save_details(struct store *store, int64_t job, const Query__Details *details)
{
    struct statement *const update =
        SQL(store, "UPDATE jobs SET " UNBOOK ", active_until = ?, {set job details} WHERE id = ?",
            details->has_end_time ? details->end_time : INT64_MAX);

    sql_run(sql_bind_int(columns_bind_details(update, LEVEL_JOB, details), job));
}

static void read_step(struct sheet *sheet, struct statement *select, void *step)
{
    (void)sheet;
    columns_read_totals(select, &((struct step_row *)step)->totals);
}

static void write_step(struct store *store, const void *row)
{
    const struct step_row *const step = row;
    struct statement *const insert =
        SQL(store,
            "INSERT INTO steps (job, step, {step totals}) VALUES (?, ?, {marks for step totals})"
            " {if key} (job, step) {then set} {renew step totals}",
            step->row.key.first, step->row.key.second);

    sql_run(columns_bind_totals(insert, &step->totals));
}

const struct sheet_table step_table = {
    sizeof(struct step_row),
    KEY_TWO,
    .by_job = true,
    .select = "SELECT job, step, {step totals} FROM steps",
    .condition = "job = ? AND step = ?",
    .read = read_step,
    .write = write_step,
};

void step_save_details(struct store *store, int64_t job, int64_t step,
                       const Query__Details *details)
{
    struct statement *const update =
        sql_start(store, "UPDATE steps SET {set step details} WHERE job = ? AND step = ?");

    columns_bind_details(update, LEVEL_STEP, details);
    sql_run(sql_bind_int(sql_bind_int(update, job), step));
}
