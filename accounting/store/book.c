#include "accounting/store/book.h"

#include "accounting/store/entries.h"
#include "accounting/store/sums.h"
#include "common/clock.h"

/* A batch ends early once its parts, for each of their days, come to this many packed bytes. */
enum { MOST_WORK = 4 << 20 };

struct booking {
    int64_t job;
    int64_t raw_id; /* since a deleted job's row may be used again */
    int64_t changes;
    int64_t end;
    bool fresh;
    struct entry *entry;
    struct entry *old;
};

struct books books_load(struct store *store, const char *cluster)
{
    struct statement *const select = sql_bind_text(
        sql_start(store, "SELECT zone, longest, sealed_until, deleted_until FROM books"
                         " WHERE cluster = ?"),
        cluster);
    struct books books;
    struct error reason;

    if (!sql_row(select))
        return (struct books){.zone = g_time_zone_new_local()};
    const char *const zone = sql_text(select);
    books.zone = g_time_zone_new_identifier(zone);
    if (!books.zone) {
        error_set(&reason, "its days are those of %.60s, which is unknown here; install tzdata",
                  zone);
        sql_fail(store, reason.text);
    }
    books.longest = sql_int(select);
    books.sealed_until = sql_int(select);
    books.deleted_until = sql_int(select);
    sql_stop(select);
    return books;
}

static void clear_booking(void *booking)
{
    entry_destroy(((struct booking *)booking)->entry);
    entry_destroy(((struct booking *)booking)->old);
}

static size_t work_of(const struct entry *entry)
{
    size_t size = 0;

    for (enum part_kind kind = 0; entry && kind < PARTS_NONE; kind++)
        size += entry->parts[kind] ? g_bytes_get_size(entry->parts[kind]) : 0;
    return entry ? size * (size_t)(1 + (entry->life.end - entry->life.start) / S_PER_DAY) : 0;
}

struct batch {
    GArray *bookings;
    size_t made;
    size_t work;
};

static bool take_entry(void *context, size_t index, struct entry *entry)
{
    struct batch *const batch = context;

    g_array_index(batch->bookings, struct booking, index).entry = entry;
    batch->made++;
    return (batch->work += work_of(entry)) < MOST_WORK;
}

static void prepare(struct store *store, const char *cluster, int64_t before, unsigned most,
                    GArray *bookings)
{
    struct statement *const select =
        SQL(store,
            "SELECT id, raw_id, changes, active_until FROM jobs WHERE stage = " STAGE_UNBOOKED
            " AND active_until < ? AND cluster = ? ORDER BY active_until LIMIT ?",
            before);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(int64_t));
    struct batch batch = {.bookings = bookings};

    sql_bind_int(sql_bind_text(select, cluster), most);
    while (sql_row(select)) {
        struct booking booking = {.job = sql_int(select)};
        booking.raw_id = sql_int(select);
        booking.changes = sql_int(select);
        booking.end = sql_int(select);
        g_array_append_val(bookings, booking);
        g_array_append_val(jobs, booking.job);
    }
    entries_make(store, jobs, &(struct entry_maker){before, true, NULL, take_entry, &batch});
    g_array_set_size(bookings, (unsigned)batch.made);
}

/* Marks the jobs that are still as they were when their entries were made. On MariaDB each question
 * is a round trip, during which records wait, so this asks about all at once. */
static void check_bookings(struct store *store, const char *cluster, GArray *bookings)
{
    struct booking *const first = &g_array_index(bookings, struct booking, 0);
    g_autoptr(GHashTable) by_job = g_hash_table_new(g_int64_hash, g_int64_equal);
    struct statement *const select =
        SQL(store,
            "SELECT j.id, j.raw_id, j.changes, e.job IS NOT NULL FROM jobs j"
            " LEFT JOIN entries e ON e.job = j.id WHERE j.stage = " STAGE_UNBOOKED
            " AND j.active_until BETWEEN ? AND ? AND j.cluster = ?",
            first->end, first[bookings->len - 1].end);

    for (unsigned i = 0; i < bookings->len; i++)
        g_hash_table_insert(by_job, &first[i].job, &first[i]);
    sql_bind_text(select, cluster);
    while (sql_row(select)) {
        struct booking *const booking = g_hash_table_lookup(by_job, &(int64_t){sql_int(select)});
        if (!booking || sql_int(select) != booking->raw_id || sql_int(select) != booking->changes)
            continue;
        booking->fresh = true;
        booking->old = sql_int(select) ? entries_load(store, booking->job) : NULL;
    }
}

static void save_books(struct store *store, const char *cluster, const struct books *books)
{
    struct statement *const replace =
        SQL(store,
            "REPLACE INTO books (longest, sealed_until, deleted_until, cluster, zone)"
            " VALUES (?, ?, ?, ?, ?)",
            books->longest, books->sealed_until, books->deleted_until);

    sql_run(
        sql_bind_text(sql_bind_text(replace, cluster), g_time_zone_get_identifier(books->zone)));
}

/* Returns how many were booked. */
static uint64_t post_all(struct store *store, const char *cluster, GArray *bookings)
{
    struct books books = books_load(store, cluster);
    g_autoptr(GTimeZone) zone = books.zone;
    g_autoptr(GHashTable) changes = sums_begin_changes();
    uint64_t count = 0;

    if (!zone)
        return 0;
    check_bookings(store, cluster, bookings);
    for (unsigned i = 0; i < bookings->len; i++) {
        struct booking *const booking = &g_array_index(bookings, struct booking, i);
        const struct entry *const entry = booking->entry;
        if (!booking->fresh)
            continue;
        if (booking->old)
            sums_change(changes, zone, booking->old, -1);
        if (entry) {
            sums_change(changes, zone, entry, 1);
            books.longest = MAX(books.longest, entry->life.end - entry->life.start);
        }
        entries_save(store, booking->job, entry);
        sql_run(SQL(store, "UPDATE jobs SET stage = " STAGE_BOOKED " WHERE id = ?", booking->job));
        count++;
    }
    sums_write_changes(store, changes);
    save_books(store, cluster, &books);
    return count;
}

bool store_book(struct store *store, const char *cluster, int64_t before, unsigned most,
                uint64_t *count, struct error *error)
{
    g_autoptr(GArray) bookings = g_array_new(false, false, sizeof(struct booking));

    g_array_set_clear_func(bookings, clear_booking);
    sql_begin_reading(store);
    prepare(store, cluster, before, most, bookings);
    if (!sql_finish(store, error))
        return false;
    if (bookings->len == 0)
        return true;
    store_begin(store);
    const uint64_t booked = post_all(store, cluster, bookings);
    if (!store_commit(store, error))
        return false;
    *count += booked;
    return true;
}

void book_forget(struct store *store, int64_t job)
{
    struct entry *const old = entries_load(store, job);
    g_autoptr(GTimeZone) zone = old ? books_load(store, old->labels.key[KEY_CLUSTER]).zone : NULL;

    if (zone) {
        g_autoptr(GHashTable) changes = sums_begin_changes();
        sums_change(changes, zone, old, -1);
        sums_write_changes(store, changes);
        entries_save(store, job, NULL);
    }
    entry_destroy(old);
}
