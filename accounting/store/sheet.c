#include "accounting/store/sheet.h"

enum { MOST_ROWS = 16384 };

/* The rows of one table. */
struct page {
    const struct sheet_table *table;
    GHashTable *by_key;
    GPtrArray *rows;
    unsigned first_unread;
};

struct sheet {
    struct store *store;
    GPtrArray *pages;
    GStringChunk *texts;
    unsigned rows;
    /* Each is 0 until an id is needed. */
    int64_t first_new_job;
    int64_t next_job;
    int64_t next_record;
};

static unsigned hash_key(const void *data)
{
    const struct row_key *const key = data;

    return (g_int64_hash(&key->first) * 8191 + g_int64_hash(&key->second)) * 31 +
           (key->text ? g_str_hash(key->text) : 0);
}

static gboolean keys_are_equal(const void *left, const void *right)
{
    const struct row_key *const a = left;
    const struct row_key *const b = right;

    return a->first == b->first && a->second == b->second && g_strcmp0(a->text, b->text) == 0;
}

static void page_destroy(void *data)
{
    struct page *const page = data;

    for (unsigned i = 0; page->table->clear && i < page->rows->len; i++)
        page->table->clear(page->rows->pdata[i]);
    g_hash_table_destroy(page->by_key);
    g_ptr_array_unref(page->rows);
    g_free(page);
}

struct sheet *sheet_create(struct store *store)
{
    struct sheet *const sheet = g_new(struct sheet, 1);

    *sheet = (struct sheet){store, g_ptr_array_new_with_free_func(page_destroy),
                            .texts = g_string_chunk_new(1024)};
    return sheet;
}

void sheet_destroy(struct sheet *sheet)
{
    sheet_flush(sheet);
    g_ptr_array_unref(sheet->pages);
    g_string_chunk_free(sheet->texts);
    g_free(sheet);
}

struct store *sheet_store(const struct sheet *sheet)
{
    return sheet->store;
}

static struct page *page_of(struct sheet *sheet, const struct sheet_table *table)
{
    for (unsigned i = 0; i < sheet->pages->len; i++)
        if (((struct page *)sheet->pages->pdata[i])->table == table)
            return sheet->pages->pdata[i];
    struct page *const page = g_new(struct page, 1);
    *page = (struct page){table, g_hash_table_new(hash_key, keys_are_equal),
                          .rows = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(sheet->pages, page);
    return page;
}

void *sheet_place(struct sheet *sheet, const struct sheet_table *table, struct row_key key)
{
    struct page *const page = page_of(sheet, table);
    struct sheet_row *row = g_hash_table_lookup(page->by_key, &key);

    if (row)
        return row;
    row = g_malloc0(table->row_size);
    row->key = key;
    row->key.text = key.text ? g_string_chunk_insert(sheet->texts, key.text) : NULL;
    row->loaded = table->by_job && sheet->first_new_job > 0 && key.first >= sheet->first_new_job;
    g_hash_table_add(page->by_key, row);
    g_ptr_array_add(page->rows, row);
    sheet->rows++;
    return row;
}

void sheet_expect(struct sheet *sheet, const struct sheet_table *table, struct row_key key)
{
    sheet_place(sheet, table, key);
}

static void read_rows(struct sheet *sheet, const struct page *page, const GPtrArray *rows)
{
    const struct sheet_table *const table = page->table;
    struct statement *const select =
        sql_start_any(sheet->store, table->select, table->condition, rows->len, "");

    for (unsigned i = 0; i < rows->len; i++) {
        const struct row_key *const key = rows->pdata[i];
        sql_bind_int(select, key->first);
        if (table->shape >= KEY_TWO)
            sql_bind_int(select, key->second);
        if (table->shape == KEY_TWO_AND_TEXT)
            sql_bind_text(select, key->text);
    }
    while (sql_row(select)) {
        struct row_key key = {.first = sql_int(select)};
        key.second = table->shape >= KEY_TWO ? sql_int(select) : 0;
        key.text = table->shape == KEY_TWO_AND_TEXT ? sql_text(select) : NULL;
        struct sheet_row *const row = sheet_place(sheet, table, key);
        table->read(sheet, select, row);
        row->exists = true;
    }
}

static void read_expected(struct sheet *sheet, struct page *page)
{
    g_autoptr(GPtrArray) some = g_ptr_array_new();

    while (page->first_unread < page->rows->len) {
        struct sheet_row *const row = page->rows->pdata[page->first_unread++];
        if (!row->loaded)
            g_ptr_array_add(some, row);
        row->loaded = true;
        if (some->len == sql_keys_at_once(sheet->store) ||
            (some->len > 0 && page->first_unread == page->rows->len)) {
            read_rows(sheet, page, some);
            g_ptr_array_set_size(some, 0);
        }
    }
}

void *sheet_get(struct sheet *sheet, const struct sheet_table *table, struct row_key key)
{
    struct sheet_row *const row = sheet_place(sheet, table, key);

    if (!row->loaded)
        read_expected(sheet, page_of(sheet, table));
    return row;
}

int64_t sheet_new_job_id(struct sheet *sheet)
{
    if (sheet->next_job == 0)
        sheet->first_new_job = sheet->next_job =
            sql_value(sql_start(sheet->store, "SELECT MAX(id) FROM jobs")) + 1;
    return sheet->next_job++;
}

int64_t sheet_new_record_id(struct sheet *sheet)
{
    if (sheet->next_record == 0)
        sheet->next_record = sql_value(sql_start(sheet->store, "SELECT MAX(id) FROM records")) + 1;
    return sheet->next_record++;
}

void sheet_flush(struct sheet *sheet)
{
    for (unsigned i = 0; i < sheet->pages->len; i++) {
        const struct page *const page = sheet->pages->pdata[i];
        for (unsigned j = 0; j < page->rows->len; j++)
            if (((const struct sheet_row *)page->rows->pdata[j])->changed)
                page->table->write(sheet->store, page->rows->pdata[j]);
    }
    g_ptr_array_set_size(sheet->pages, 0);
    g_string_chunk_clear(sheet->texts);
    *sheet = (struct sheet){sheet->store, sheet->pages, .texts = sheet->texts};
}

bool sheet_is_full(const struct sheet *sheet)
{
    return sheet->rows > MOST_ROWS;
}
