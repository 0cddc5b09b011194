/* Jobs that ran without Slurm. */
#include "accounting/store/jobs.h"
#include "common/clock.h"

#define LOCAL_CLUSTER "local"

bool store_next_job_id(struct store *store, uint32_t *job_id, struct error *error)
{
    store_begin(store);
    const int64_t given = sql_value(sql_start(store, "SELECT MAX(last_id) FROM local_ids"));
    const int64_t stored = sql_value(sql_start(store, "SELECT MAX(raw_id) FROM jobs"));
    const int64_t last = MAX(given, stored);
    if (last >= UINT32_MAX)
        sql_fail(store, "it has no job ids left");
    *job_id = (uint32_t)last + 1;
    sql_run(sql_start(store, "DELETE FROM local_ids"));
    sql_run(SQL(store, "INSERT INTO local_ids (last_id) VALUES (?)", *job_id));
    return store_commit(store, error);
}

static Query__Details local_details(const struct local_job *job, const Record__Node *record)
{
    Query__Details details = QUERY__DETAILS__INIT;

    details.name = (char *)job->name;
    details.user_name = (char *)job->user;
    details.state = (char *)job->state;
    details.node_list = record->node;
    details.has_exit_code = details.has_exit_signal = true;
    details.exit_code = job->exit_code;
    details.exit_signal = job->exit_signal;
    details.has_submit_time = details.has_start_time = details.has_end_time = true;
    details.submit_time = details.start_time = (int64_t)(record->start_us / US_PER_S);
    details.end_time = (int64_t)(record->end_us / US_PER_S);
    details.has_alloc_nodes = true;
    details.alloc_nodes = 1;
    details.has_alloc_cpus = record->cpus > 0;
    details.alloc_cpus = record->cpus;
    return details;
}

bool store_add_local(struct store *store, const struct local_job *job, const uint8_t *record,
                     size_t size, struct error *error)
{
    Record__Node *unpacked;

    if (!record_unpack(record, size, &unpacked, error))
        return false;
    const Query__Details details = local_details(job, unpacked);
    store_begin(store);
    if (!store_add(store, LOCAL_CLUSTER, record, size, error))
        sql_fail(store, error->text);
    const int64_t row = sql_value(
        SQL(store, "SELECT id FROM jobs WHERE raw_id = ? AND cluster = '" LOCAL_CLUSTER "'",
            unpacked->job_id));
    job_save_details(store, row, &details);
    step_save_details(store, row, step_number(unpacked->step_id), &details);
    record_destroy(unpacked);
    return store_commit(store, error);
}
