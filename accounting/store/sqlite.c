/* The store as a SQLite file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accounting/store/driver.h"

#define APPLICATION_ID 0x4d504941 /* "MPIA" */

/* SQLite's own handler sleeps for up to 100 ms at a time, and a step's end may be waiting. */
enum { BUSY_PAUSE_US = 250, BUSY_TRIES = 30 * G_USEC_PER_SEC / BUSY_PAUSE_US };

static void check(struct store *store, int status)
{
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        sql_fail(store, sqlite3_errmsg(store->connection));
}

static int pause_while_busy(void *context, int tries)
{
    (void)context;
    g_usleep(BUSY_PAUSE_US);
    return tries < BUSY_TRIES;
}

/* SQLite would let everyone read the file. Its journals take the file's permissions. */
static bool create_file(const char *path, enum store_mode mode, struct error *error)
{
    g_autofree char *directory = g_path_get_dirname(path);

    if (mode == STORE_SERVE && g_mkdir_with_parents(directory, S_IRWXU) != 0)
        return fail(error, "cannot create %s for the store: %m", directory);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return errno == EEXIST || fail(error, "cannot create the store %s: %m", path);
    close(fd);
    return true;
}

static bool open_file(struct store *store, enum store_mode mode, struct error *error)
{
    const char *const path = store->location;
    const int flags = mode == STORE_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    /* SQLite gives names such as ":memory:" a meaning of their own. */
    g_autofree char *file = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    sqlite3 *db;

    if (mode_creates(mode) && !create_file(path, mode, error))
        return false;
    const int status = sqlite3_open_v2(file, &db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    store->connection = db;
    if (status != SQLITE_OK) {
        const int cause = sqlite3_system_errno(db);
        return fail(error, "cannot open the store %s: %s", path,
                    cause ? g_strerror(cause) : sqlite3_errmsg(db));
    }
    sqlite3_busy_handler(db, pause_while_busy, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

static void close_file(struct store *store)
{
    sqlite3_close(store->connection);
}

static void script(struct store *store, const char *text)
{
    check(store, sqlite3_exec(store->connection, text, NULL, NULL, NULL));
}

static int64_t read_version(struct store *store)
{
    const int64_t owner = sql_value(sql_start(store, "PRAGMA application_id"));
    const int64_t version = sql_value(sql_start(store, "PRAGMA user_version"));
    const int64_t tables = sql_value(sql_start(store, "SELECT COUNT(*) FROM sqlite_master"));

    if (owner == 0 && version == 0 && tables == 0)
        return 0;
    return owner == APPLICATION_ID && version >= 0 ? version : FOREIGN_VERSION;
}

static void stamp(struct store *store, int64_t version)
{
    g_autofree char *text = g_strdup_printf(
        "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64, APPLICATION_ID, version);

    script(store, text);
}

static void make_private(struct store *store)
{
    struct stat status;
    struct error reason;

    if (stat(store->location, &status) == 0 && (status.st_mode & S_IRWXO) != 0 &&
        chmod(store->location, status.st_mode & (S_IRWXU | S_IRWXG)) != 0) {
        error_set(&reason, "cannot close it to other users: %m");
        sql_fail(store, reason.text);
    }
}

static void adopt(struct store *store, enum store_mode mode, bool empty)
{
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    store->disk = g_strdup(store->location);
    if (mode == STORE_SERVE || empty)
        make_private(store);
    if (mode == STORE_SERVE)
        sql_script(store, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864;"
                          "PRAGMA cache_size = -16384");
    sql_script(store,
               mode_creates(mode) ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

static void begin(struct store *store, bool writing)
{
    sql_run(sql_start(store, writing ? "BEGIN IMMEDIATE" : "BEGIN"));
}

static void begin_upgrade(struct store *store, bool outdated)
{
    (void)outdated;
    begin(store, true);
}

static void finish(struct store *store)
{
    if (!sqlite3_get_autocommit(store->connection))
        sql_run(sql_start(store, "COMMIT"));
    if (store->failed)
        sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
}

static void prepare(struct statement *statement, const char *text)
{
    sqlite3_stmt *prepared;

    check(statement->store, sqlite3_prepare_v3(statement->store->connection, text, -1,
                                               SQLITE_PREPARE_PERSISTENT, &prepared, NULL));
    statement->prepared = prepared;
}

static void destroy(struct statement *statement)
{
    sqlite3_finalize(statement->prepared);
}

static void bind_int(struct statement *statement, int64_t value)
{
    check(statement->store, sqlite3_bind_int64(statement->prepared, statement->parameter, value));
}

static void bind_bytes(struct statement *statement, const void *data, size_t size, bool text)
{
    sqlite3_stmt *const prepared = statement->prepared;
    const int index = statement->parameter;

    check(statement->store,
          text ? sqlite3_bind_text64(prepared, index, data, size, SQLITE_STATIC, SQLITE_UTF8)
               : sqlite3_bind_blob64(prepared, index, data, size, SQLITE_STATIC));
}

static bool step(struct statement *statement)
{
    const int status = sqlite3_step(statement->prepared);

    check(statement->store, status);
    return status == SQLITE_ROW;
}

static void run(struct statement *statement)
{
    step(statement);
}

static void reset(struct statement *statement)
{
    sqlite3_reset(statement->prepared);
}

/* One call into the statement for each column: a listing reads millions. */
static sqlite3_value *column_of(const struct statement *statement)
{
    return sqlite3_column_value(statement->prepared, statement->column);
}

static bool read_int(struct statement *statement, int64_t *value)
{
    sqlite3_value *const column = column_of(statement);

    *value = sqlite3_value_int64(column);
    return *value != 0 || sqlite3_value_type(column) != SQLITE_NULL;
}

static const void *read_bytes(struct statement *statement, size_t *size, bool text)
{
    sqlite3_value *const column = column_of(statement);

    if (text)
        return sqlite3_value_text(column);
    const void *const data = sqlite3_value_blob(column);
    *size = (size_t)sqlite3_value_bytes(column);
    return data || sqlite3_value_type(column) == SQLITE_NULL ? data : "";
}

const struct driver sqlite_driver = {
    .keys_at_once = 1,
    .open = open_file,
    .close = close_file,
    .version = read_version,
    .begin_upgrade = begin_upgrade,
    .stamp = stamp,
    .adopt = adopt,
    .begin = begin,
    .finish = finish,
    .script = script,
    .prepare = prepare,
    .destroy = destroy,
    .bind_int = bind_int,
    .bind_bytes = bind_bytes,
    .step = step,
    .run = run,
    .reset = reset,
    .read_int = read_int,
    .read_bytes = read_bytes,
};
