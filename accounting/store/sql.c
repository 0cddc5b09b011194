#include "accounting/store/sql.h"

#include <sqlite3.h>
#include <string.h>

/* SQLite's own handler sleeps for up to 100 ms at a time, and a step's end may be waiting. */
enum { BUSY_PAUSE_US = 250, BUSY_TRIES = 30 * G_USEC_PER_SEC / BUSY_PAUSE_US };

struct store {
    sqlite3 *db;
    char *path;
    GHashTable *statements;  /* by the address of their text */
    GHashTable *definitions; /* by "{name}" */
    bool failed;
    struct error failure;
};

struct statement {
    struct store *store;
    sqlite3_stmt *prepared;
    int parameter;
    int column;
};

void sql_fail(struct store *store, const char *reason)
{
    if (!store->failed)
        error_set(&store->failure, "cannot use the store %s: %s", store->path, reason);
    store->failed = true;
}

bool sql_failed(const struct store *store)
{
    return store->failed;
}

static void check(struct store *store, int status)
{
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        sql_fail(store, sqlite3_errmsg(store->db));
}

static int pause_while_busy(void *context, int tries)
{
    (void)context;
    g_usleep(BUSY_PAUSE_US);
    return tries < BUSY_TRIES;
}

static void statement_destroy(void *data)
{
    struct statement *const statement = data;

    sqlite3_finalize(statement->prepared);
    g_free(statement);
}

struct store *sql_open(const char *path, bool writable, struct error *error)
{
    struct store *const store = g_new0(struct store, 1);
    const int flags = writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    /* SQLite gives names such as ":memory:" a meaning of their own. */
    g_autofree char *file = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);

    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, statement_destroy);
    store->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (sqlite3_open_v2(file, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        const int cause = sqlite3_system_errno(store->db);
        error_set(error, "cannot open the store %s: %s", path,
                  cause ? g_strerror(cause) : sqlite3_errmsg(store->db));
        store_destroy(store);
        return NULL;
    }
    sqlite3_busy_handler(store->db, pause_while_busy, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return store;
}

void sql_adopt(struct store *store)
{
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    g_hash_table_destroy(store->statements);
    g_hash_table_destroy(store->definitions);
    sqlite3_close(store->db);
    g_free(store->path);
    g_free(store);
}

void sql_define(struct store *store, const char *name, const char *text)
{
    g_hash_table_insert(store->definitions, g_strdup_printf("{%s}", name), g_strdup(text));
}

void sql_script(struct store *store, const char *text)
{
    if (!store->failed)
        check(store, sqlite3_exec(store->db, text, NULL, NULL, NULL));
}

void store_begin(struct store *store)
{
    sql_run(sql_start(store, "BEGIN IMMEDIATE"));
}

void sql_begin_reading(struct store *store)
{
    sql_run(sql_start(store, "BEGIN"));
}

bool sql_finish(struct store *store, struct error *error)
{
    if (!sqlite3_get_autocommit(store->db))
        sql_run(sql_start(store, "COMMIT"));
    if (!store->failed)
        return true;
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store->failed = false;
    *error = store->failure;
    return false;
}

bool store_commit(struct store *store, struct error *error)
{
    return sql_finish(store, error);
}

static void prepare(struct statement *statement, const char *text)
{
    struct store *const store = statement->store;
    g_autoptr(GString) expanded = g_string_new(text);
    GHashTableIter definitions;
    void *name;
    void *meaning;

    g_hash_table_iter_init(&definitions, store->definitions);
    while (g_hash_table_iter_next(&definitions, &name, &meaning))
        g_string_replace(expanded, name, meaning, 0);
    check(store, sqlite3_prepare_v3(store->db, expanded->str, -1, SQLITE_PREPARE_PERSISTENT,
                                    &statement->prepared, NULL));
}

struct statement *sql_start(struct store *store, const char *text)
{
    struct statement *statement = g_hash_table_lookup(store->statements, text);

    if (!statement) {
        statement = g_new0(struct statement, 1);
        statement->store = store;
        g_hash_table_insert(store->statements, (void *)text, statement);
    }
    if (!statement->prepared && !store->failed)
        prepare(statement, text);
    statement->parameter = 0;
    return statement;
}

static struct statement *bound(struct statement *statement, int status)
{
    check(statement->store, status);
    return statement;
}

struct statement *sql_bind_int(struct statement *statement, int64_t value)
{
    return bound(statement, sqlite3_bind_int64(statement->prepared, ++statement->parameter, value));
}

struct statement *sql_bind_ints(struct statement *statement, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sql_bind_int(statement, values[i]);
    return statement;
}

struct statement *sql_bind_optional(struct statement *statement, bool known, int64_t value)
{
    return known ? sql_bind_int(statement, value) : sql_bind_text(statement, NULL);
}

struct statement *sql_bind_text(struct statement *statement, const char *text)
{
    return bound(statement, sqlite3_bind_text(statement->prepared, ++statement->parameter, text, -1,
                                              SQLITE_STATIC));
}

struct statement *sql_bind_blob(struct statement *statement, GBytes *blob)
{
    return bound(statement, sqlite3_bind_blob64(statement->prepared, ++statement->parameter,
                                                g_bytes_get_data(blob, NULL),
                                                g_bytes_get_size(blob), SQLITE_STATIC));
}

bool sql_row(struct statement *statement)
{
    const int status = statement->store->failed ? SQLITE_DONE : sqlite3_step(statement->prepared);

    statement->column = 0;
    if (status == SQLITE_ROW)
        return true;
    check(statement->store, status);
    sql_stop(statement);
    return false;
}

void sql_stop(struct statement *statement)
{
    sqlite3_reset(statement->prepared);
}

/* One call into the statement for each column: a listing reads millions. */
static sqlite3_value *next_column(struct statement *statement)
{
    return sqlite3_column_value(statement->prepared, statement->column++);
}

int64_t sql_int(struct statement *statement)
{
    return sqlite3_value_int64(next_column(statement));
}

bool sql_optional(struct statement *statement, int64_t *value)
{
    sqlite3_value *const column = next_column(statement);

    *value = sqlite3_value_int64(column);
    return *value != 0 || sqlite3_value_type(column) != SQLITE_NULL;
}

const char *sql_text(struct statement *statement)
{
    return (const char *)sqlite3_value_text(next_column(statement));
}

const void *sql_blob(struct statement *statement, size_t *size)
{
    sqlite3_value *const column = next_column(statement);
    const void *const blob = sqlite3_value_blob(column);

    *size = (size_t)sqlite3_value_bytes(column);
    return blob;
}

void sql_run(struct statement *statement)
{
    if (sql_row(statement))
        sql_stop(statement);
}

int64_t sql_insert(struct statement *statement)
{
    sql_run(statement);
    return sqlite3_last_insert_rowid(statement->store->db);
}

int64_t sql_value(struct statement *statement)
{
    const int64_t value = sql_row(statement) ? sql_int(statement) : 0;

    sql_stop(statement);
    return value;
}

GArray *sql_values(struct statement *statement)
{
    GArray *const values = g_array_new(false, false, sizeof(int64_t));

    while (sql_row(statement)) {
        const int64_t value = sql_int(statement);
        g_array_append_val(values, value);
    }
    return values;
}
