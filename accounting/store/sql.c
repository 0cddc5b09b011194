#include "accounting/store/sql.h"

#include <string.h>
#include <sys/statvfs.h>

#include "accounting/store/dialect.h"
#include "accounting/store/driver.h"
#include "common/config.h"

enum { GUARD_ROWS = 64, MOST_TRIES = 50, LONGEST_BACKOFF_US = 20000 };

void sql_fail(struct store *store, const char *reason)
{
    if (store->failed)
        return;
    error_set(&store->failure, "cannot use the store %s: %s", store->location, reason);
    store->lost_race = false;
    store->failed = true;
}

bool sql_failed(const struct store *store)
{
    return store->failed;
}

static void statement_destroy(void *data)
{
    struct statement *const statement = data;

    if (statement->prepared)
        statement->store->driver->destroy(statement);
    g_free(statement);
}

struct store *sql_open(const char *location, enum store_mode mode, struct error *error)
{
    const bool is_mariadb = config_is_mariadb(location);
    struct store *const store = g_new0(struct store, 1);

    store->driver = is_mariadb ? &mariadb_driver : &sqlite_driver;
    store->location = g_strdup(location);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, statement_destroy);
    store->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
#define X(name, sqlite, mariadb) {name, {sqlite, mariadb}},
    static const struct {
        const char *name;
        const char *spellings[2];
    } dialect[] = {DIALECT(X)};
#undef X
    for (size_t i = 0; i < G_N_ELEMENTS(dialect); i++)
        sql_define(store, dialect[i].name, dialect[i].spellings[is_mariadb]);
    if (store->driver->open(store, mode, error))
        return store;
    store_destroy(store);
    return NULL;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    g_hash_table_destroy(store->statements);
    g_hash_table_destroy(store->definitions);
    store->driver->close(store);
    g_free(store->location);
    g_free(store->disk);
    g_free(store);
}

static char *expand(const struct store *store, const char *text)
{
    GString *const expanded = g_string_new("");

    for (const char *open, *close; (open = strchr(text, '{')) && (close = strchr(open, '}'));
         text = close + 1) {
        g_autofree char *name = g_strndup(open + 1, (size_t)(close - open - 1));
        const char *const meaning = g_hash_table_lookup(store->definitions, name);
        g_string_append_len(expanded, text, (meaning ? open : close + 1) - text);
        g_string_append(expanded, meaning ? meaning : "");
    }
    return g_string_free(g_string_append(expanded, text), false);
}

void sql_define(struct store *store, const char *name, const char *text)
{
    g_hash_table_insert(store->definitions, g_strdup(name), expand(store, text));
}

void sql_script(struct store *store, const char *text)
{
    g_autofree char *expanded = expand(store, text);

    if (!store->failed)
        store->driver->script(store, expanded);
}

bool store_retry(const struct store *store, int tries)
{
    if (!store->lost_race || tries >= MOST_TRIES)
        return false;
    g_usleep((gulong)g_random_int_range(0, LONGEST_BACKOFF_US));
    return true;
}

bool store_has_room(struct store *store, uint64_t bytes)
{
    struct statvfs disk;
    struct error ignored; /* the next transaction meets the same failure */

    if (!store->disk || statvfs(store->disk, &disk) != 0 || disk.f_bavail * disk.f_frsize >= bytes)
        return true;
    /* What a purge frees stays in the database's files. */
    const uint64_t spare = (uint64_t)sql_value(sql_start(store, "{spare bytes}"));
    sql_finish(store, &ignored);
    return disk.f_bavail * disk.f_frsize + spare >= bytes;
}

void sql_begin_writing(struct store *store)
{
    if (!store->failed)
        store->driver->begin(store, true);
}

void sql_begin_reading(struct store *store)
{
    if (!store->failed)
        store->driver->begin(store, false);
}

bool sql_finish(struct store *store, struct error *error)
{
    store->driver->finish(store);
    if (!store->failed)
        return true;
    store->failed = false;
    *error = store->failure;
    return false;
}

bool store_commit(struct store *store, struct error *error)
{
    return sql_finish(store, error);
}

struct statement *sql_start(struct store *store, const char *text)
{
    struct statement *statement = g_hash_table_lookup(store->statements, text);

    if (!statement) {
        statement = g_new0(struct statement, 1);
        statement->store = store;
        g_hash_table_insert(store->statements, (void *)text, statement);
    }
    if (!statement->prepared && !store->failed) {
        g_autofree char *expanded = expand(store, text);
        store->driver->prepare(statement, expanded);
    }
    sql_stop(statement);
    statement->parameter = 0;
    return statement;
}

struct statement *sql_start_bunch(struct store *store, const char *text, const int64_t *ids,
                                  size_t count)
{
    return sql_bind_bunch(sql_start(store, text), ids, count);
}

struct statement *sql_bind_bunch(struct statement *statement, const int64_t *ids, size_t count)
{
    for (size_t i = 0; i < SQL_BUNCH; i++)
        sql_bind_int(statement, i < count ? ids[i] : -1);
    return statement;
}

struct statement *sql_start_any(struct store *store, const char *select, const char *condition,
                                unsigned count, const char *rest)
{
    g_autoptr(GString) text = g_string_new(select);

    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, " %s %s", i == 0 ? "WHERE" : "OR", condition);
    return sql_start(store, g_intern_string(g_string_append(text, rest)->str));
}

unsigned sql_keys_at_once(const struct store *store)
{
    return store->driver->keys_at_once;
}

struct statement *sql_bind_int(struct statement *statement, int64_t value)
{
    statement->parameter++;
    if (!statement->store->failed)
        statement->store->driver->bind_int(statement, value);
    return statement;
}

static struct statement *bind_bytes(struct statement *statement, const void *data, size_t size,
                                    bool text)
{
    statement->parameter++;
    if (!statement->store->failed)
        statement->store->driver->bind_bytes(statement, data, size, text);
    return statement;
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
    return bind_bytes(statement, text, text ? strlen(text) : 0, true);
}

struct statement *sql_bind_bytes(struct statement *statement, const void *data, size_t size)
{
    return bind_bytes(statement, data, size, false);
}

struct statement *sql_bind_blob(struct statement *statement, GBytes *blob)
{
    const size_t size = g_bytes_get_size(blob);

    return sql_bind_bytes(statement, size > 0 ? g_bytes_get_data(blob, NULL) : "", size);
}

void store_set_guard(struct store *store, store_guard *go_on, void *context)
{
    store->guard = go_on;
    store->guard_context = context;
}

bool sql_row(struct statement *statement)
{
    struct store *const store = statement->store;

    if (store->guard && !store->failed && ++store->rows % GUARD_ROWS == 0)
        store->failed = !store->guard(store->guard_context, &store->failure);
    statement->column = 0;
    if (!store->failed && store->driver->step(statement))
        return true;
    sql_stop(statement);
    return false;
}

void sql_stop(struct statement *statement)
{
    if (statement->prepared)
        statement->store->driver->reset(statement);
}

bool sql_optional(struct statement *statement, int64_t *value)
{
    const bool known = statement->store->driver->read_int(statement, value);

    statement->column++;
    return known;
}

int64_t sql_int(struct statement *statement)
{
    int64_t value;

    sql_optional(statement, &value);
    return value;
}

size_t sql_index(struct statement *statement, const int64_t *ids)
{
    const int64_t id = sql_int(statement);
    size_t index = 0;

    while (ids[index] != id)
        index++;
    return index;
}

static const void *read_bytes(struct statement *statement, size_t *size, bool text)
{
    const void *const data = statement->store->driver->read_bytes(statement, size, text);

    statement->column++;
    return data;
}

const char *sql_text(struct statement *statement)
{
    size_t size;

    return read_bytes(statement, &size, true);
}

const void *sql_blob(struct statement *statement, size_t *size)
{
    return read_bytes(statement, size, false);
}

void sql_run(struct statement *statement)
{
    if (!statement->store->failed)
        statement->store->driver->run(statement);
    sql_stop(statement);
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
