/* When to ask Slurm about which job. */
#include "accounting/store/follow.h"

#include "accounting/store/jobs.h"

bool store_list_due(struct store *store, const char *cluster, int64_t first, int64_t last,
                    unsigned most, GArray *jobs, struct error *error)
{
    struct statement *const select =
        SQL(store,
            "SELECT id, raw_id, restart_count, uid, submit_time, array_id, array_task, revision,"
            " asks FROM jobs WHERE ask_at BETWEEN ? AND ? AND cluster = ? ORDER BY ask_at LIMIT ?",
            first, last);

    sql_bind_int(sql_bind_text(select, cluster), most);
    while (sql_row(select)) {
        struct followed_job job = {.row = sql_int(select)};
        job.raw_id = (uint32_t)sql_int(select);
        job.restart_count = (uint32_t)sql_int(select);
        job.uid = (uint32_t)sql_int(select);
        job.submit_time = sql_int(select);
        job.array_id = (uint32_t)sql_int(select);
        job.array_task = (uint32_t)sql_int(select);
        job.revision = sql_int(select);
        job.asks = sql_int(select);
        g_array_append_val(jobs, job);
    }
    return sql_finish(store, error);
}

bool store_next_due(struct store *store, const char *cluster, int64_t *time, struct error *error)
{
    *time = sql_value(sql_bind_text(
        sql_start(store, "SELECT ask_at FROM jobs WHERE ask_at IS NOT NULL AND cluster = ?"
                         " ORDER BY ask_at LIMIT 1"),
        cluster));
    return sql_finish(store, error);
}

void store_ask_again(struct store *store, const struct followed_job *job, int64_t time)
{
    const int64_t steps_if_changed = sql_value(SQL(
        store, "SELECT steps FROM jobs WHERE id = ? AND revision <> ?", job->row, job->revision));
    const bool changed = steps_if_changed > 0;

    sql_run(SQL(store, "UPDATE jobs SET ask_at = NULLIF(?, 0), asks = ? WHERE id = ?",
                changed ? job_ask_time((uint64_t)steps_if_changed) : time,
                changed ? 0 : job->asks + 1, job->row));
}
