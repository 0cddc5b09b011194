/* Files records under their jobs. */
#include <string.h>

#include "accounting/store/blob.h"
#include "accounting/store/book.h"
#include "accounting/store/fold.h"
#include "accounting/store/records.h"
#include "common/clock.h"

/* Without Slurm's word, records this many seconds apart are of two jobs: the id has wrapped. */
enum { LONGEST_GAP = 30 * S_PER_DAY };

struct arrival {
    struct job_key key;
    char *node;
    int64_t record_id;
    int64_t sequence;
    int64_t start_time;
    int64_t end_time;
    struct share share;
    GBytes *blob;
};

struct arrival *arrival_create(const char *cluster, const uint8_t *packed, size_t size,
                               struct error *error)
{
    Record__Node *record;

    if (!record_unpack(packed, size, &record, error))
        return NULL;
    if (record->cluster && *record->cluster)
        cluster = record->cluster;
    if (MAX(strlen(cluster), strlen(record->node)) > SQL_KEY_TEXT_MAX) {
        error_set(error, "the name of the record's node or cluster is over %d bytes long",
                  SQL_KEY_TEXT_MAX);
        record_destroy(record);
        return NULL;
    }
    struct arrival *const arrival = g_new(struct arrival, 1);
    g_autofree char *lower = g_ascii_strdown(cluster, -1); /* as Slurm does */
    *arrival = (struct arrival){
        .key = {g_intern_string(lower), record->job_id, record->restart_count, record->uid},
        .node = g_strdup(record->node),
        .record_id = (int64_t)record->id,
        .sequence = record->sequence,
        .start_time = (int64_t)(record->start_us / US_PER_S),
        .end_time = (int64_t)(record->end_us / US_PER_S),
    };
    share_init(&arrival->share, record);
    arrival->blob = blob_pack(record);
    record_destroy(record);
    return arrival;
}

void arrival_destroy(struct arrival *arrival)
{
    if (!arrival)
        return;
    share_clear(&arrival->share);
    g_bytes_unref(arrival->blob);
    g_free(arrival->node);
    g_free(arrival);
}

static struct row_key key_in(const struct job_row *job, const struct arrival *arrival)
{
    return (struct row_key){job->row.key.first, arrival->share.step, arrival->node};
}

static struct record_row *place_in(struct sheet *sheet, const struct job_row *job,
                                   const struct arrival *arrival)
{
    return sheet_get(sheet, &record_table, key_in(job, arrival));
}

/* The job that has a version of this record, or NULL. */
static struct job_row *find_holder(struct sheet *sheet, const struct arrival *arrival)
{
    for (struct job_row *job = NULL; (job = job_next_namesake(sheet, &arrival->key, job));) {
        const struct record_row *const record = place_in(sheet, job, arrival);
        if (record->row.exists && record->record_id == arrival->record_id)
            return job;
    }
    return NULL;
}

/* How far time is from the life of the job, or INT64_MAX if it is too far. */
static int64_t distance_to_job(const struct job_row *job, int64_t time)
{
    const int64_t first_record = (int64_t)(job->totals.tally[TALLY_FIRST_US] / US_PER_S);
    const int64_t distance =
        span_distance(time, job->confirmed ? job->submit_time : first_record, job->active_until);

    return distance <= (job->confirmed ? CLOCK_SLACK : LONGEST_GAP) ? distance : INT64_MAX;
}

/* Each of a step's nodes sends one record. */
static bool has_room(struct sheet *sheet, const struct job_row *job, const struct arrival *arrival)
{
    const struct step_row *const step =
        sheet_get(sheet, &step_table, ROW_KEY(job->row.key.first, arrival->share.step));
    const uint64_t *const tally = step->totals.tally;

    return !place_in(sheet, job, arrival)->row.exists &&
           (tally[TALLY_RECORDS] == 0 || tally[TALLY_RECORDS] < tally[TALLY_RECORDS_EXPECTED]);
}

/* A job with no room for the record is an earlier one with this id, as before a requeue. Where this
 * choice is wrong, Slurm's answer corrects it: see resolve.c. */
static struct job_row *find_job(struct sheet *sheet, const struct arrival *arrival)
{
    const struct job_key *const key = &arrival->key;
    struct job_row *best = NULL;
    int64_t least = INT64_MAX;

    for (struct job_row *job = NULL; (job = job_next_namesake(sheet, key, job));) {
        const int64_t distance = distance_to_job(job, arrival->start_time);
        if (job->key.restart_count == key->restart_count && job->key.uid == key->uid &&
            !job->sealed && distance < least && has_room(sheet, job, arrival)) {
            best = job;
            least = distance;
        }
    }
    return best ? best : job_create(sheet, key);
}

static void put(struct sheet *sheet, struct job_row *job, const struct arrival *arrival)
{
    struct record_row *const record = place_in(sheet, job, arrival);
    Record__Node *const old =
        record->row.exists ? records_load(sheet_store(sheet), record->id) : NULL;
    struct share old_share = {0};

    if (old)
        share_init(&old_share, old);
    record->record_id = arrival->record_id;
    record->sequence = arrival->sequence;
    record->start_time = arrival->start_time;
    records_put(sheet, record, arrival->blob);
    fold_record(sheet, job, old ? &old_share : NULL, &arrival->share);
    share_clear(&old_share);
    record_destroy(old);
}

/* Returns whether the record is news. */
static bool add(struct sheet *sheet, const struct arrival *arrival)
{
    if (purge_covers(sheet_store(sheet), &arrival->key, arrival->start_time, arrival->end_time))
        return false;
    struct job_row *const holder = find_holder(sheet, arrival);
    if (holder &&
        (holder->sealed || place_in(sheet, holder, arrival)->sequence >= arrival->sequence))
        return false;
    put(sheet, holder ? holder : find_job(sheet, arrival), arrival);
    return true;
}

static void expect(struct sheet *sheet, struct arrival *const *arrivals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        job_expect_namesakes(sheet, &arrivals[i]->key);
    for (size_t i = 0; i < count; i++)
        for (struct job_row *job = NULL;
             (job = job_next_namesake(sheet, &arrivals[i]->key, job));) {
            sheet_expect(sheet, &record_table, key_in(job, arrivals[i]));
            fold_expect(sheet, job, &arrivals[i]->share);
        }
}

size_t store_add_all(struct store *store, struct arrival *const *arrivals, size_t count)
{
    struct sheet *const sheet = sheet_create(store);
    size_t added = 0;

    expect(sheet, arrivals, count);
    for (size_t i = 0; i < count; i++)
        added += add(sheet, arrivals[i]);
    sheet_destroy(sheet);
    return added;
}

bool store_add(struct store *store, const char *cluster, const uint8_t *record, size_t size,
               struct error *error)
{
    struct arrival *const arrival = arrival_create(cluster, record, size, error);

    if (!arrival)
        return false;
    store_add_all(store, &arrival, 1);
    arrival_destroy(arrival);
    return true;
}
