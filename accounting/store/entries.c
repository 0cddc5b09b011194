#include "accounting/store/entries.h"

#include <pwd.h>

#include "accounting/store/blob.h"
#include "accounting/store/columns.h"
#include "accounting/store/reel.h"

/* A look-up can go over the network, and many jobs have few users. */
static const char *name_of(GHashTable *users, uint32_t uid)
{
    void *const key = GUINT_TO_POINTER(uid); // NOLINT(performance-no-int-to-ptr)
    struct passwd entry;
    struct passwd *found = NULL;
    char buffer[4096];

    if (!g_hash_table_contains(users, key)) {
        getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
        g_hash_table_insert(users, key,
                            found ? g_strdup(found->pw_name) : g_strdup_printf("%u", uid));
    }
    return g_hash_table_lookup(users, key);
}

struct records {
    struct store *store;
    struct reel *reel;
    Record__Node *current;
};

/* A damaged record is left out, or it would stop all booking. The job's totals still have it. */
static const Record__Node *next_record(void *context)
{
    struct records *const records = context;
    struct error ignored;

    g_clear_pointer(&records->current, record_destroy);
    for (GBytes *blob;
         !records->current && (blob = reel_next(records->store, records->reel, REEL_ANY_STEP));
         g_bytes_unref(blob))
        blob_unpack(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), &records->current,
                    &ignored);
    return records->current;
}

/* An entry that awaits its records. */
struct draft {
    struct entry *entry;
    struct totals totals;
    struct allocation allocation;
};

static void read_draft(struct statement *select, int64_t now, GHashTable *users,
                       struct draft *draft)
{
    Query__Job message = QUERY__JOB__INIT;
    Query__Details details;

    message.cluster = (char *)sql_text(select);
    message.raw_id = (uint32_t)sql_int(select);
    message.uid = (uint32_t)sql_int(select);
    message.details = &details;
    columns_read_details(select, LEVEL_JOB, &details);
    columns_read_totals(select, &draft->totals);
    if (draft->totals.tally[TALLY_RECORDS] == 0)
        return;
    const bool named = details.user_name && *details.user_name;
    draft->entry = entry_create(&message, &draft->totals,
                                named ? details.user_name : name_of(users, message.uid), now);
    draft->allocation = (struct allocation){g_strdup(details.node_list), details.alloc_cpus};
}

static void finish_draft(struct draft *draft, bool with_parts, struct records *records)
{
    if (with_parts)
        entry_add_parts(draft->entry, &draft->totals, &draft->allocation, next_record, records);
    else
        entry_add_cause(draft->entry, &draft->totals, next_record, records);
}

/* Returns whether to go on. */
static bool make_bunch(struct store *store, const GArray *all, size_t first,
                       const struct entry_maker *maker, GHashTable *users)
{
    const int64_t *const jobs = &g_array_index(all, int64_t, first);
    const size_t count = MIN(all->len - first, SQL_BUNCH);
    struct statement *const select =
        sql_start_bunch(store,
                        "SELECT id, cluster, raw_id, uid, {job details}, {job totals} FROM jobs "
                        "WHERE id" SQL_IN_BUNCH,
                        jobs, count);
    struct draft drafts[SQL_BUNCH] = {0};
    struct reel reels[SQL_BUNCH] = {0};
    bool go_on = true;

    while (sql_row(select)) {
        const size_t i = sql_index(select, jobs);
        read_draft(select, maker->now, users, &drafts[i]);
        if (drafts[i].entry && (!maker->wants || maker->wants(maker->context, drafts[i].entry)))
            reels[i] = (struct reel){jobs[i], .records = drafts[i].totals.tally[TALLY_RECORDS]};
    }
    reels_read_ahead(store, reels, count);
    for (size_t i = 0; i < count; i++) {
        if (go_on && reels[i].records > 0)
            finish_draft(&drafts[i], maker->with_parts, &(struct records){store, &reels[i], NULL});
        if (go_on)
            go_on = maker->take(maker->context, first + i, drafts[i].entry);
        else
            entry_destroy(drafts[i].entry);
        g_free(drafts[i].allocation.node_list);
        reel_clear(&reels[i]);
    }
    return go_on;
}

void entries_make(struct store *store, const GArray *jobs, const struct entry_maker *maker)
{
    g_autoptr(GHashTable) users = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (size_t first = 0; first < jobs->len && make_bunch(store, jobs, first, maker, users);)
        first += SQL_BUNCH;
}

struct entry *entries_read(struct store *store, struct statement *select)
{
    size_t size;
    const void *const data = sql_blob(select, &size);
    struct entry *const entry = data ? entry_unpack(data, size) : NULL;

    if (data && !entry)
        sql_fail(store, "a job's entry is corrupt");
    for (enum part_kind kind = 0; entry && kind < PARTS_NONE; kind++) {
        const void *const parts = sql_blob(select, &size);
        entry->parts[kind] = size > 0 ? g_bytes_new(parts, size) : NULL;
    }
    return entry;
}

struct entry *entries_load(struct store *store, int64_t job)
{
    struct statement *const select =
        SQL(store, "SELECT " ENTRY_COLUMNS " FROM entries e WHERE job = ?", true, true, job);
    struct entry *const entry = sql_row(select) ? entries_read(store, select) : NULL;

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
