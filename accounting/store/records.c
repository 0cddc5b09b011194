#include "accounting/store/records.h"

#include "accounting/store/blob.h"

/* A piece's id is its record's times MOST_PIECES, plus its number. */
enum { PIECE_SIZE = 1000, MOST_PIECES = 1 << 17, PIECES_AHEAD = 4096 };

G_STATIC_ASSERT(BLOB_MAX_SIZE / PIECE_SIZE < MOST_PIECES);

#define PIECES_OF(row) (row) * MOST_PIECES, ((row) + 1) * MOST_PIECES

static void read_record(struct sheet *sheet, struct statement *select, void *row)
{
    struct record_row *const record = row;

    (void)sheet;
    record->id = sql_int(select);
    record->record_id = sql_int(select);
    record->sequence = sql_int(select);
}

static void write_record(struct store *store, const void *row)
{
    const struct record_row *const record = row;
    const struct row_key *const key = &record->row.key;

    sql_run(sql_bind_text(
        SQL(store,
            "REPLACE INTO records (id, record_id, sequence, start_time, job, step, node)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            record->id, record->record_id, record->sequence, record->start_time, key->first,
            key->second),
        key->text));
}

const struct sheet_table record_table = {
    sizeof(struct record_row),
    KEY_TWO_AND_TEXT,
    .by_job = true,
    .select = "SELECT job, step, node, id, record_id, sequence FROM records",
    .condition = "job = ? AND step = ? AND node = ?",
    .read = read_record,
    .write = write_record,
};

static void delete_pieces(struct store *store, int64_t row)
{
    sql_run(SQL(store, "DELETE FROM pieces WHERE id >= ? AND id < ?", PIECES_OF(row)));
}

void records_put(struct sheet *sheet, struct record_row *record, GBytes *blob)
{
    struct store *const store = sheet_store(sheet);
    size_t size;
    const uint8_t *const data = g_bytes_get_data(blob, &size);

    if (record->row.exists)
        delete_pieces(store, record->id);
    record->id = sheet_new_record_id(sheet);
    record->row.exists = record->row.changed = true;
    for (size_t done = 0; done < size; done += PIECE_SIZE)
        sql_run(sql_bind_bytes(SQL(store, "INSERT INTO pieces (id, data) VALUES (?, ?)",
                                   record->id * MOST_PIECES + (int64_t)(done / PIECE_SIZE)),
                               data + done, MIN(size - done, PIECE_SIZE)));
}

int64_t records_find(struct store *store, int64_t job, int64_t step, const char *node)
{
    return sql_value(sql_bind_text(
        SQL(store, "SELECT id FROM records WHERE job = ? AND step = ? AND node = ?", job, step),
        node));
}

static void keep_blob(GByteArray *bytes, int64_t row, const int64_t *rows, GBytes **blobs)
{
    size_t i = 0;

    if (bytes->len == 0)
        return;
    while (rows[i] != row)
        i++;
    blobs[i] = g_bytes_new(bytes->data, bytes->len);
    g_byte_array_set_size(bytes, 0);
}

/* Reads up to room pieces, keeps the blobs that came whole, and returns the room that is left. */
static int64_t load_some(struct store *store, const int64_t *rows, unsigned count, GBytes **blobs,
                         int64_t room)
{
    struct statement *const select = sql_start_any(
        store, "SELECT id, data FROM pieces", "id >= ? AND id < ?", count, " ORDER BY id LIMIT ?");
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    int64_t current = 0;
    size_t size;

    for (unsigned i = 0; i < count; i++)
        sql_bind_ints(select, (const int64_t[]){PIECES_OF(rows[i])}, 2);
    for (sql_bind_int(select, room); sql_row(select); room--) {
        const int64_t row = sql_int(select) / MOST_PIECES;
        const uint8_t *const piece = sql_blob(select, &size);
        if (row != current)
            keep_blob(bytes, current, rows, blobs);
        current = row;
        g_byte_array_append(bytes, piece, (unsigned)size);
    }
    if (room > 0 && !sql_failed(store))
        keep_blob(bytes, current, rows, blobs);
    return room;
}

void records_load_blobs(struct store *store, const int64_t *rows, unsigned count, GBytes **blobs)
{
    const unsigned at_once = sql_keys_at_once(store);
    int64_t room = PIECES_AHEAD;

    for (unsigned i = 0; i < count && room > 0; i += at_once)
        room = load_some(store, rows + i, MIN(count - i, at_once), blobs + i, room);
}

GBytes *records_load_blob(struct store *store, int64_t row)
{
    GBytes *blob = NULL;

    load_some(store, &row, 1, &blob, MOST_PIECES + 1);
    return blob;
}

Record__Node *records_load(struct store *store, int64_t row)
{
    g_autoptr(GBytes) blob = records_load_blob(store, row);
    Record__Node *record = NULL;
    struct error error;

    if (blob && !blob_unpack(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), &record, &error))
        sql_fail(store, error.text);
    return record;
}

void records_delete(struct store *store, int64_t row)
{
    delete_pieces(store, row);
    sql_run(SQL(store, "DELETE FROM records WHERE id = ?", row));
}
