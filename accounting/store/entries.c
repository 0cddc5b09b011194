#include "accounting/store/entries.h"

#include <pwd.h>

#include "accounting/store/blob.h"
#include "accounting/store/columns.h"
#include "accounting/store/records.h"

/* A look-up can go over the network, and many jobs have few users. */
static const char *name_of(struct entry_maker *maker, uint32_t uid)
{
    void *const key = GUINT_TO_POINTER(uid); // NOLINT(performance-no-int-to-ptr)
    struct passwd entry;
    struct passwd *found = NULL;
    char buffer[4096];

    if (!maker->users)
        maker->users = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!g_hash_table_contains(maker->users, key)) {
        getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
        g_hash_table_insert(maker->users, key,
                            found ? g_strdup(found->pw_name) : g_strdup_printf("%u", uid));
    }
    return g_hash_table_lookup(maker->users, key);
}

struct records {
    struct store *store;
    struct statement *rows;
    Record__Node *current;
};

/* A damaged record is left out, or it would stop all booking. The job's totals still have it. */
static const Record__Node *next_record(void *context)
{
    struct records *const records = context;
    struct error ignored;

    g_clear_pointer(&records->current, record_destroy);
    while (!records->current && sql_row(records->rows)) {
        g_autoptr(GBytes) blob = records_load_blob(records->store, sql_int(records->rows));
        if (blob)
            blob_unpack(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), &records->current,
                        &ignored);
    }
    return records->current;
}

struct entry *entries_make(struct store *store, int64_t job, struct entry_maker *maker)
{
    struct statement *const select =
        SQL(store,
            "SELECT cluster, raw_id, uid, {job details}, {job totals} FROM jobs WHERE id = ?", job);
    Query__Job message = QUERY__JOB__INIT;
    Query__Details details;
    struct totals totals;
    struct entry *entry = NULL;

    if (!sql_row(select))
        return NULL;
    message.cluster = (char *)sql_text(select);
    message.raw_id = (uint32_t)sql_int(select);
    message.uid = (uint32_t)sql_int(select);
    message.details = &details;
    columns_read_details(select, LEVEL_JOB, &details);
    columns_read_totals(select, &totals);
    if (totals.tally[TALLY_RECORDS] > 0) {
        const bool named = details.user_name && *details.user_name;
        entry = entry_create(&message, &totals,
                             named ? details.user_name : name_of(maker, message.uid), maker->now);
    }
    if (entry && maker->with_records &&
        (!maker->wants || maker->wants(maker->context, &entry->labels))) {
        struct records records = {
            store, SQL(store, "SELECT id FROM records WHERE job = ? ORDER BY step", job), NULL};
        entry_add_records(entry, &message, &totals, next_record, &records);
    }
    sql_stop(select);
    return entry;
}

struct entry *entries_load(struct store *store, int64_t job, bool with_parts)
{
    struct statement *const select =
        with_parts ? SQL(store, "SELECT data, nodes, calls FROM entries WHERE job = ?", job)
                   : SQL(store, "SELECT data FROM entries WHERE job = ?", job);
    size_t size;

    if (!sql_row(select))
        return NULL;
    const void *const data = sql_blob(select, &size);
    struct entry *const entry = entry_unpack(data, size);
    if (!entry)
        sql_fail(store, "a job's entry is corrupt");
    for (enum part_kind kind = 0; entry && with_parts && kind < PARTS_NONE; kind++) {
        const void *const parts = sql_blob(select, &size);
        entry->parts[kind] = size > 0 ? g_bytes_new(parts, size) : NULL;
    }
    sql_stop(select);
    return entry;
}

void entries_save(struct store *store, int64_t job, const struct entry *entry)
{
    if (!entry) {
        sql_run(SQL(store, "DELETE FROM entries WHERE job = ?", job));
        return;
    }
    g_autoptr(GBytes) data = entry_pack(entry);
    struct statement *const replace = SQL(
        store,
        "REPLACE INTO entries (job, start_time, end_time, lost, cluster, data, nodes, calls)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        job, entry->life.start, entry->life.end, (int64_t)entry->sum.amount[AMOUNT_LOST_CORE_TIME]);
    sql_bind_blob(sql_bind_text(replace, entry->labels.key[KEY_CLUSTER]), data);
    for (enum part_kind kind = 0; kind < PARTS_NONE; kind++)
        entry->parts[kind] ? sql_bind_blob(replace, entry->parts[kind])
                           : sql_bind_text(replace, NULL);
    sql_run(replace);
}
