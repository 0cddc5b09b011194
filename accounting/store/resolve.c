/* Gives each record the job that Slurm says it belongs to, and each job its details. */
#include <string.h>

#include "accounting/store/book.h"
#include "accounting/store/fold.h"
#include "accounting/store/follow.h"
#include "accounting/store/jobs.h"
#include "accounting/store/records.h"

enum {
    TOO_FAR = 3 * CLOCK_SLACK,
    HET_SUBMIT_SECONDS = 10, /* between the parts of one heterogeneous job */
};

struct resolver {
    struct store *store;
    const char *cluster;
    struct followed_job *job;
    const struct slurm_job *rows;
    size_t count;
};

/* The restart count of the row that follows this one. Older slurmdbd do not keep it. */
static uint32_t next_restart(const struct slurm_job *row, uint32_t restart)
{
    static const char *const requeued[] = {"REQUEUED", "NODE_FAIL", "PREEMPTED", NULL};
    const char *const state = row->details.state ? row->details.state : "";

    if (strcmp(state, "RESIZING") == 0)
        return restart;
    return g_strv_contains(requeued, state) ? restart + 1 : 0;
}

/* A placeholder has no user, and its state means nothing until it has ended. */
static bool may_be_ours(const struct resolver *resolver, const struct slurm_job *row)
{
    return row->placeholder || row->uid == resolver->job->uid;
}

static bool is_usable(const struct slurm_job *row)
{
    return !row->placeholder || row->details.has_end_time;
}

/* How far a record's start is from that of its step in the row, or else from the row's life. */
static int64_t distance_to_row(const struct slurm_job *row, int64_t step, int64_t time)
{
    const Query__Details *const details = &row->details;
    const int64_t from_job =
        span_distance(time, details->has_start_time ? details->start_time : details->submit_time,
                      details->has_end_time ? details->end_time : INT64_MAX);

    if (from_job > CLOCK_SLACK)
        return TOO_FAR;
    for (size_t i = 0; i < row->step_count; i++) {
        const int64_t start = row->steps[i].details.start_time;
        if (step_number(row->steps[i].step_id) == step)
            return MIN(span_distance(time, start, start), CLOCK_SLACK);
    }
    /* A row that has ended would list the step by now. */
    return from_job + (details->has_end_time ? CLOCK_SLACK : 0);
}

/* The nearest row. A restart count outweighs any difference of clocks, but 0 tells nothing: SPANK
 * gives that for a requeued job too. */
static const struct slurm_job *choose_row(const struct resolver *resolver, int64_t step,
                                          int64_t time)
{
    const uint32_t told = resolver->job->restart_count;
    const struct slurm_job *best = NULL;
    int64_t least = INT64_MAX;
    uint32_t restart = 0;

    for (size_t i = 0; i < resolver->count; i++) {
        const struct slurm_job *const row = &resolver->rows[i];
        const int64_t distance = distance_to_row(row, step, time);
        const int64_t cost = distance + (told > 0 && told != restart ? TOO_FAR : 0);
        if (may_be_ours(resolver, row) && distance < TOO_FAR && cost <= least) {
            best = row;
            least = cost;
        }
        restart = next_restart(row, restart);
    }
    return best && is_usable(best) ? best : NULL;
}

/* The job that stands for a row of Slurm's. The first row to want an unconfirmed job gets it. */
static int64_t job_for_row(const struct resolver *resolver, const struct slurm_job *row)
{
    struct followed_job *const job = resolver->job;
    const struct job_key key = {resolver->cluster, job->raw_id, job->restart_count, job->uid};
    int64_t found = sql_value(sql_bind_text(
        SQL(resolver->store,
            "SELECT id FROM jobs WHERE raw_id = ? AND submit_time = ? AND cluster = ?", job->raw_id,
            row->details.submit_time),
        resolver->cluster));

    if (found)
        return found;
    if (job->submit_time == 0) {
        job->submit_time = row->details.submit_time;
        found = job->row;
    } else {
        struct sheet *const sheet = sheet_create(resolver->store);
        found = job_create(sheet, &key)->row.key.first;
        sheet_destroy(sheet);
    }
    job_save_details(resolver->store, found, &row->details);
    return found;
}

/* A job goes when all its records have moved, and is sealed before they are purged. */
static bool can_change(struct store *store, int64_t job, uint32_t raw_id)
{
    return sql_value(SQL(store,
                         "SELECT stage < " STAGE_SEALED " FROM jobs WHERE id = ? AND raw_id = ?",
                         job, raw_id));
}

/* Returns the job that the record moved to, or 0. */
static int64_t place_record(const struct resolver *resolver, int64_t record)
{
    struct store *const store = resolver->store;
    struct statement *const select =
        SQL(store, "SELECT start_time, step, node FROM records WHERE id = ?", record);

    if (!sql_row(select))
        return 0;
    const int64_t time = sql_int(select);
    const int64_t step = sql_int(select);
    const struct slurm_job *const row = choose_row(resolver, step, time);
    g_autofree char *node = g_strdup(sql_text(select));
    sql_stop(select);
    if (!row || row->details.submit_time == resolver->job->submit_time)
        return 0;
    const int64_t target = job_for_row(resolver, row);
    if (records_find(store, target, step, node) ||
        !can_change(store, target, resolver->job->raw_id))
        return 0;
    sql_run(SQL(store, "UPDATE records SET job = ? WHERE id = ?", target, record));
    return target;
}

static void place_records(const struct resolver *resolver)
{
    struct store *const store = resolver->store;
    g_autoptr(GArray) records =
        sql_values(SQL(store, "SELECT id FROM records WHERE job = ?", resolver->job->row));
    g_autoptr(GHashTable) targets =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    GHashTableIter each;
    void *target;

    for (unsigned i = 0; i < records->len; i++) {
        const int64_t job = place_record(resolver, g_array_index(records, int64_t, i));
        if (job)
            g_hash_table_add(targets, g_memdup2(&job, sizeof job));
        /* The usual case: the one row that there is has confirmed the job. */
        if (resolver->count == 1 && resolver->job->submit_time != 0 && !job)
            break;
    }
    g_hash_table_iter_init(&each, targets);
    while (g_hash_table_iter_next(&each, &target, NULL))
        fold_afresh(store, *(const int64_t *)target);
    if (g_hash_table_size(targets) > 0)
        fold_afresh(store, resolver->job->row);
}

/* One run can span the parts of a heterogeneous job, so they keep their runs together. */
static void join_family(const struct resolver *resolver, const Query__Details *details)
{
    struct store *const store = resolver->store;
    const int64_t job = resolver->job->row;

    if (sql_value(SQL(store, "SELECT family FROM jobs WHERE id = ?", job)))
        return;
    const int64_t family = sql_value(
        sql_bind_text(SQL(store,
                          "SELECT family FROM jobs WHERE het_id = ? AND raw_id <> ? AND uid = ?"
                          " AND ABS(submit_time - ?) <= ? AND family IS NOT NULL AND cluster = ?"
                          " AND stage < " STAGE_SEALED " ORDER BY submit_time DESC",
                          details->het_id, resolver->job->raw_id, resolver->job->uid,
                          details->submit_time, HET_SUBMIT_SECONDS),
                      resolver->cluster));
    sql_run(SQL(store, "UPDATE jobs SET family = ? WHERE id = ?", family ? family : job, job));
    if (family)
        fold_afresh(store, job);
}

/* Returns whether any step is left without its end. One that ended with its job is described again,
 * since that may have been slurmdbd's guess. */
static bool describe_steps(struct store *store, int64_t job, const struct slurm_job *row)
{
    g_autoptr(GArray) numbers = sql_values(
        SQL(store, "SELECT step FROM steps WHERE job = ? AND (end_time IS NULL OR end_time = ?)",
            job, row->details.end_time));
    g_autoptr(GHashTable) open = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (unsigned i = 0; i < numbers->len; i++)
        g_hash_table_add(open, &g_array_index(numbers, int64_t, i));
    for (size_t i = 0; i < row->step_count; i++) {
        const struct slurm_step *const step = &row->steps[i];
        const int64_t number = step_number(step->step_id);
        if (!g_hash_table_contains(open, &number))
            continue;
        step_save_details(store, job, number, &step->details);
        if (step->details.has_end_time)
            g_hash_table_remove(open, &number);
    }
    return g_hash_table_size(open) > 0;
}

void store_resolve(struct store *store, const char *cluster, struct followed_job *job,
                   const struct slurm_job *rows, size_t count, struct resolution *resolution)
{
    const struct resolver resolver = {store, cluster, job, rows, count};

    *resolution = (struct resolution){0};
    if (count == 0 || !can_change(store, job->row, job->raw_id))
        return;
    /* Another collector may have confirmed the job since it was listed. */
    job->submit_time = sql_value(SQL(store, "SELECT submit_time FROM jobs WHERE id = ?", job->row));
    place_records(&resolver);
    for (size_t i = 0; i < count; i++)
        if (rows[i].details.submit_time == job->submit_time && may_be_ours(&resolver, &rows[i]) &&
            is_usable(&rows[i]))
            resolution->match = &rows[i];
    if (!resolution->match || !can_change(store, job->row, job->raw_id)) {
        resolution->match = NULL;
        return;
    }
    job_save_details(store, job->row, &resolution->match->details);
    if (resolution->match->details.has_het_id)
        join_family(&resolver, &resolution->match->details);
    resolution->steps_open = describe_steps(store, job->row, resolution->match);
    job_load_totals(store, job->row, &resolution->totals);
}
