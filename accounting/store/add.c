/* Files a record under its job. */
#include "accounting/store/blob.h"
#include "accounting/store/book.h"
#include "accounting/store/fold.h"
#include "accounting/store/jobs.h"
#include "common/clock.h"

#define LOCAL_CLUSTER "local"

/* Without Slurm's word, records this many seconds apart are of two jobs: the id has wrapped. */
enum { LONGEST_GAP = 30 * 24 * 3600 };

struct arrival {
    const Record__Node *record;
    struct job_key key;
    int64_t step;
    int64_t start_time;
    GBytes *blob;
};

/* If the record is known, keeps the later version and returns its job. Otherwise returns 0. */
static int64_t update_known(struct store *store, const struct arrival *arrival)
{
    const Record__Node *const record = arrival->record;
    struct statement *const select =
        (SQL(store,
             "SELECT r.id, r.job, r.sequence FROM jobs j JOIN records r ON r.job = j.id"
             " WHERE j.raw_id = ? AND r.record_id = ? AND r.step = ? AND r.node = ?"
             " AND j.cluster = ?",
             record->job_id, (int64_t)record->id, arrival->step));

    sql_bind_text(sql_bind_text(select, record->node), arrival->key.cluster);
    if (!sql_row(select))
        return 0;
    const int64_t row = sql_int(select);
    const int64_t job = sql_int(select);
    const int64_t sequence = sql_int(select);
    sql_stop(select);
    if (record->sequence > sequence) {
        Record__Node *const old = fold_load_record(store, row);
        struct statement *const update =
            SQL(store, "UPDATE records SET sequence = ?, start_time = ?, data = ? WHERE id = ?",
                record->sequence, arrival->start_time);
        sql_run(sql_bind_int(sql_bind_blob(update, arrival->blob), row));
        fold_record(store, job, old, record);
        record_destroy(old);
    }
    return job;
}

/* How far time is from the life of the job in the current row, or INT64_MAX if it is too far. */
static int64_t distance_to_job(struct statement *job, int64_t time)
{
    int64_t submit_time;
    const bool confirmed = sql_optional(job, &submit_time);
    const int64_t first_record = sql_int(job) / (int64_t)US_PER_S;
    const int64_t distance =
        span_distance(time, confirmed ? submit_time : first_record, sql_int(job));

    return distance <= (confirmed ? CLOCK_SLACK : LONGEST_GAP) ? distance : INT64_MAX;
}

/* Each of a step's nodes sends one record. */
static bool has_room(struct store *store, int64_t job, const struct arrival *arrival)
{
    return !job_has_record(store, job, arrival->step, arrival->record->node) &&
           !sql_value(SQL(
               store, "SELECT records >= records_expected FROM steps WHERE job = ? AND step = ?",
               job, arrival->step));
}

/* A job with no room for the record is an earlier one with this id, as before a requeue. Where this
 * choice is wrong, Slurm's answer corrects it: see resolve.c. */
static int64_t find_job(struct store *store, const struct arrival *arrival)
{
    const struct job_key *const key = &arrival->key;
    struct statement *const jobs =
        sql_bind_text(SQL(store,
                          "SELECT id, submit_time, first_us, active_until FROM jobs"
                          " WHERE raw_id = ? AND restart_count = ? AND uid = ? AND cluster = ?"
                          " AND stage < " STAGE_SEALED,
                          key->raw_id, key->restart_count, key->uid),
                      key->cluster);
    int64_t best = 0;
    int64_t least = INT64_MAX;

    while (sql_row(jobs)) {
        const int64_t job = sql_int(jobs);
        const int64_t distance = distance_to_job(jobs, arrival->start_time);
        if (distance < least && has_room(store, job, arrival)) {
            best = job;
            least = distance;
        }
    }
    return best ? best : job_insert(store, key);
}

static int64_t insert_new(struct store *store, const struct arrival *arrival)
{
    const Record__Node *const record = arrival->record;
    const int64_t job = find_job(store, arrival);
    struct statement *const insert =
        SQL(store,
            "INSERT INTO records (job, step, record_id, sequence, start_time, node, data)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            job, arrival->step, (int64_t)record->id, record->sequence, arrival->start_time);

    sql_run(sql_bind_blob(sql_bind_text(insert, record->node), arrival->blob));
    fold_record(store, job, NULL, record);
    return job;
}

/* Returns the record's job. */
static int64_t add(struct store *store, const char *cluster, const Record__Node *record,
                   const uint8_t *packed, size_t size)
{
    g_autoptr(GBytes) blob = blob_compress(packed, size);
    const struct arrival arrival = {
        .record = record,
        .key = {cluster, record->job_id, record->restart_count, record->uid},
        .step = step_number(record->step_id),
        .start_time = (int64_t)(record->start_us / US_PER_S),
        .blob = blob,
    };

    if (!blob) {
        sql_fail(store, "out of memory");
        return 0;
    }
    const int64_t job = update_known(store, &arrival);
    return job ? job : insert_new(store, &arrival);
}

bool store_add(struct store *store, const char *cluster, const uint8_t *record, size_t size,
               struct error *error)
{
    Record__Node *unpacked;

    if (!record_unpack(record, size, &unpacked, error))
        return false;
    if (!purge_covers(store, cluster, unpacked))
        add(store, cluster, unpacked, record, size);
    record_destroy(unpacked);
    return true;
}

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
    const int64_t row = add(store, LOCAL_CLUSTER, unpacked, record, size);
    job_save_details(store, row, &details);
    step_save_details(store, row, step_number(unpacked->step_id), &details);
    record_destroy(unpacked);
    return store_commit(store, error);
}
