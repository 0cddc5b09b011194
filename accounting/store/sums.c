#include "accounting/store/sums.h"

#include <string.h>

#include "accounting/model/packing.h"

#define ROW "grain = ? AND term = ? AND period = ? AND uid = ? AND id = ? AND cluster = ?"
#define PARTS "period = ? AND sum_id = ? AND kind = ?"

struct posting {
    const struct entry *entry;
    int sign;
};

/* What changes in one row. The labels point into an entry. */
struct change {
    enum origin grain;
    enum term term;
    struct span period;
    struct labels labels;
    int64_t id;
    GArray *postings;
};

struct statement *sums_select(struct store *store, const struct sums_row *like, const uint32_t *uid,
                              enum part_kind kind)
{
#define SELECT(parts)                                                                      \
    "SELECT id, uid, {sum keys}, {sum amounts}, huge, " parts " FROM sums WHERE grain = ?" \
    " AND term = ? AND period = ? AND uid BETWEEN ? AND ? AND cluster = ?"
    struct statement *const select =
        kind == PARTS_NONE ? sql_start(store, SELECT("NULL"))
                           : SQL(store,
                                 SELECT("(SELECT data FROM sum_parts p WHERE p.period = sums.period"
                                        " AND sum_id = id AND kind = ?)"),
                                 kind);
#undef SELECT
    const int64_t numbers[] = {like->grain, like->term, like->period, uid ? *uid : 0,
                               uid ? *uid : UINT32_MAX};

    return sql_bind_text(sql_bind_ints(select, numbers, G_N_ELEMENTS(numbers)),
                         like->labels.key[KEY_CLUSTER]);
}

static void read_amounts(struct statement *select, struct sum *sum)
{
    int64_t value;
    size_t size;

    *sum = (struct sum){0};
    for (enum amount i = 0; i < AMOUNT_COUNT; i++)
        if (amount_column(i) && sql_optional(select, &value))
            sum_add_amount(sum, i, value);
    const uint8_t *const packed = sql_blob(select, &size);
    Book__Sum *const huge = size > 0 ? book__sum__unpack(NULL, size, packed) : NULL;
    if (huge)
        sum_from_message(sum, huge);
    book__sum__free_unpacked(huge, NULL);
}

bool sums_next(struct statement *select, struct sums_row *row)
{
    if (!sql_row(select))
        return false;
    row->id = sql_int(select);
    row->labels.uid = (uint32_t)sql_int(select);
    for (enum key key = 0; key < KEY_COUNT; key++) {
        const char *const text = key_info[key].column ? sql_text(select) : NULL;
        row->labels.key[key] = text ? text : "";
    }
    read_amounts(select, &row->sum);
    return true;
}

GBytes *sums_read_parts(struct statement *select)
{
    size_t size;
    const void *const data = sql_blob(select, &size);

    return data ? g_bytes_new(data, size) : NULL;
}

static GBytes *load_parts(struct store *store, int64_t period, int64_t id, enum part_kind kind)
{
    struct statement *const select =
        SQL(store, "SELECT data FROM sum_parts WHERE " PARTS, period, id, kind);
    GBytes *const parts = sql_row(select) ? sums_read_parts(select) : NULL;

    sql_stop(select);
    return parts;
}

static void change_destroy(void *change)
{
    g_array_unref(((struct change *)change)->postings);
    g_free(change);
}

static unsigned hash_change(const void *change)
{
    return (unsigned)(((const struct change *)change)->id ^
                      ((const struct change *)change)->period.start);
}

static int same_change(const void *left, const void *right)
{
    const struct change *const a = left;
    const struct change *const b = right;

    return a->id == b->id && a->period.start == b->period.start;
}

GHashTable *sums_begin_changes(void)
{
    return g_hash_table_new_full(hash_change, same_change, change_destroy, NULL);
}

/* Users choose some of the texts, so it must be hard to hit another's digest. Empty keys leave no
 * trace, so that a new key keeps the rows that lack it. The last bit is left for the term. */
static int64_t digest_of(enum origin grain, const struct labels *labels, uint64_t shape)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const uint64_t head[] = {GUINT64_TO_LE(grain), GUINT64_TO_LE(labels->uid),
                             GUINT64_TO_LE(shape)};
    uint64_t digest[4];
    size_t size = sizeof digest;

    g_checksum_update(checksum, (const uint8_t *)head, sizeof head);
    for (enum key key = 0; key < KEY_COUNT; key++) {
        const char *const pair[] = {key_info[key].word, labels->key[key]};
        for (size_t i = 0; *labels->key[key] && i < G_N_ELEMENTS(pair); i++)
            g_checksum_update(checksum, (const uint8_t *)pair[i], (gssize)strlen(pair[i]) + 1);
    }
    g_checksum_get_digest(checksum, (uint8_t *)digest, &size);
    return (int64_t)(GUINT64_FROM_LE(digest[0]) >> 2 << 1);
}

static void post(GHashTable *changes, const struct change *wanted, const struct posting *posting)
{
    struct change *change = g_hash_table_lookup(changes, wanted);

    if (!change) {
        change = g_memdup2(wanted, sizeof *wanted);
        change->postings = g_array_new(false, false, sizeof *posting);
        g_hash_table_add(changes, change);
    }
    g_array_append_vals(change->postings, posting, 1);
}

void sums_change(GHashTable *changes, GTimeZone *zone, const struct entry *entry, int sign)
{
    struct change rows[FROM_KIND + 1];

    for (enum origin grain = FROM_SITE; grain <= FROM_KIND; grain++) {
        struct change *const row = &rows[grain];
        *row = (struct change){grain, .labels.uid = grain == FROM_SITE ? 0 : entry->labels.uid};
        for (enum key key = 0; key < KEY_COUNT; key++)
            row->labels.key[key] = key_info[key].origin <= grain ? entry->labels.key[key] : "";
        row->id = digest_of(grain, &row->labels, sum_shape(&entry->sum));
    }
    for (enum term term = TERM_DAY; term <= TERM_MONTH; term++)
        for (struct span period = {.end = entry->life.start}; period.end < entry->life.end;) {
            period = calendar_span(zone, term, period.end);
            for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
                rows[i].term = term;
                rows[i].period = period;
                rows[i].id |= term;
                post(changes, &rows[i], &(struct posting){entry, sign});
            }
        }
}

/* Parts on their way into one row. */
struct merge {
    GHashTable *parts;
    struct span period;
    const struct posting *posting; /* NULL for the row's own */
};

static void add_share(struct sum *sum, const struct sum *whole, const struct posting *posting,
                      struct span period)
{
    struct sum share;

    sum_share(&share, whole, posting->entry->life, period);
    sum_add(sum, &share, posting->sign);
}

static void merge_part(const struct part *part, void *context)
{
    const struct merge *const merge = context;
    struct sum *const sum =
        parts_find(merge->parts, part->name, part->size_class, sum_shape(&part->sum));

    if (merge->posting)
        add_share(sum, &part->sum, merge->posting, merge->period);
    else
        sum_add(sum, &part->sum, 1);
}

static void write_parts(struct store *store, const struct change *change, enum part_kind kind,
                        bool is_new)
{
    const int64_t period = change->period.start;
    g_autoptr(GHashTable) parts = parts_create();
    g_autoptr(GBytes) before = is_new ? NULL : load_parts(store, period, change->id, kind);
    struct merge merge = {parts, change->period, NULL};
    bool sound = parts_each(before, merge_part, &merge);

    for (unsigned i = 0; i < change->postings->len; i++) {
        merge.posting = &g_array_index(change->postings, struct posting, i);
        sound &= parts_each(merge.posting->entry->parts[kind], merge_part, &merge);
    }
    if (!sound)
        sql_fail(store, "the sums of a day are corrupt");
    g_autoptr(GBytes) after = parts_pack(parts);
    if (after)
        sql_run(sql_bind_blob(
            SQL(store, "REPLACE INTO sum_parts (period, sum_id, kind, data) VALUES (?, ?, ?, ?)",
                period, change->id, kind),
            after));
    else if (before)
        sql_run(SQL(store, "DELETE FROM sum_parts WHERE " PARTS, period, change->id, kind));
}

static struct statement *bind_row(struct statement *statement, const struct change *change)
{
    const int64_t numbers[] = {change->grain, change->term, change->period.start,
                               change->labels.uid, change->id};

    return sql_bind_text(sql_bind_ints(statement, numbers, G_N_ELEMENTS(numbers)),
                         change->labels.key[KEY_CLUSTER]);
}

static void write_row(struct store *store, const struct change *change, const struct sum *sum)
{
    g_autoptr(GByteArray) huge = g_byte_array_new();
    struct sum_message room;
    struct statement *const replace =
        SQL(store,
            "REPLACE INTO sums (grain, term, period, uid, id, {sum keys}, {sum amounts}, huge)"
            " VALUES (?, ?, ?, ?, ?, {marks for sum keys}, {marks for sum amounts}, ?)",
            change->grain, change->term, change->period.start, change->labels.uid, change->id);

    for (enum key key = 0; key < KEY_COUNT; key++)
        if (key_info[key].column)
            sql_bind_text(replace, change->labels.key[key]);
    for (enum amount i = 0; i < AMOUNT_COUNT; i++) {
        if (amount_column(i))
            sql_bind_optional(replace, sum_has(sum, i), (int64_t)MIN(sum->amount[i], INT64_MAX));
        if (sum->amount[i] > INT64_MAX && huge->len == 0)
            packing_append(huge, &sum_to_message(sum, &room)->base);
    }
    sql_bind_bytes(replace, huge->len > 0 ? huge->data : NULL, huge->len);
    sql_run(replace);
}

static void write_change(void *data, G_GNUC_UNUSED void *value, void *store)
{
    const struct change *const change = data;
    struct statement *const select =
        bind_row(sql_start(store, "SELECT {sum amounts}, huge FROM sums WHERE " ROW), change);
    const bool is_new = !sql_row(select);
    struct sum sum = {0};

    if (!is_new)
        read_amounts(select, &sum);
    sql_stop(select);
    for (unsigned i = 0; i < change->postings->len; i++) {
        const struct posting *const posting = &g_array_index(change->postings, struct posting, i);
        add_share(&sum, &posting->entry->sum, posting, change->period);
    }
    if (sum_is_zero(&sum))
        sql_run(bind_row(sql_start(store, "DELETE FROM sums WHERE " ROW), change));
    else
        write_row(store, change, &sum);
    for (enum part_kind kind = 0; sums_have_parts(change->grain) && kind < PARTS_NONE; kind++)
        write_parts(store, change, kind, is_new);
}

void sums_write_changes(struct store *store, GHashTable *changes)
{
    g_hash_table_foreach(changes, write_change, store);
}
