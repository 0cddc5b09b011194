/* The store as a database of MariaDB.
 *
 * Statements go as text with their parameters written in, because then those without rows can wait
 * and share a round trip with the next that has some, and INSERTs that follow each other can
 * become one. Rows are read as they arrive. Only when another statement needs the connection are
 * the rest set aside. */
#include <inttypes.h>
#include <mysqld_error.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/store/driver.h"
#include "accounting/store/mariadb_login.h"
#include "accounting/store/row_queue.h"

/* Well below any max_allowed_packet in use, which is 16 MiB by default. */
enum { MOST_WAITING = 256 << 10 };

enum { LEASE_SECONDS = 60, LEASE_POLL_US = 100000 };

struct connection {
    MYSQL *mysql;  /* NULL once it is lost */
    int64_t token; /* tells this process from others */
    bool in_use;   /* something was sent since the last finish */
    bool in_transaction;
    bool galera;
    GString *waiting;
    const struct query *last_waiting; /* if waiting is not empty */
    struct statement *reader;         /* the one whose rows are on their way */
    MYSQL_RES *result;
};

struct query {
    char **pieces; /* of the text, around the parameters */
    int parameters;
    /* The lengths of the text around the row of an INSERT, if it can take more rows. Else 0. */
    size_t before_row;
    size_t after_row;
    GString *text;
    bool running;
    /* For each column a size_t, which is 0 for NULL, and so many bytes, the last of them NUL. */
    GString *row;
    size_t offset; /* of the next column */
    struct row_queue set_aside;
};

static void fail_with_server(struct store *store)
{
    const struct connection *const connection = store->connection;
    const unsigned code = mysql_errno(connection->mysql);

    sql_fail(store, mysql_error(connection->mysql));
    /* The other two are what a change to the tables by another collector gives. */
    store->lost_race =
        code == ER_LOCK_DEADLOCK || code == ER_QUERY_INTERRUPTED || code == ER_TABLE_DEF_CHANGED;
}

static void end_result(struct store *store)
{
    struct connection *const connection = store->connection;

    /* Else the library would first read all the rows that nobody wants now. */
    if (store->failed && connection->result)
        mariadb_cancel(connection->mysql);
    g_clear_pointer(&connection->result, mysql_free_result);
    connection->reader = NULL;
}

static bool fetch(struct store *store, GString *row)
{
    struct connection *const connection = store->connection;
    MYSQL_ROW cells = mysql_fetch_row(connection->result);

    if (!cells) {
        if (mysql_errno(connection->mysql))
            fail_with_server(store);
        end_result(store);
        return false;
    }
    const unsigned long *const lengths = mysql_fetch_lengths(connection->result);
    const unsigned count = mysql_num_fields(connection->result);
    size_t total = 0;
    for (unsigned i = 0; i < count; i++)
        total += sizeof(size_t) + lengths[i] + 1;
    char *end = g_string_set_size(row, total)->str;
    for (unsigned i = 0; i < count; i++) {
        const size_t size = cells[i] ? lengths[i] + 1 : 0;
        end = mempcpy(end, &size, sizeof size);
        if (cells[i]) {
            end = mempcpy(end, cells[i], lengths[i]);
            *end++ = '\0';
        }
    }
    g_string_truncate(row, (size_t)(end - row->str));
    return true;
}

static void fail_with_queue(struct store *store)
{
    struct error reason;

    error_set(&reason, "cannot keep rows in %s: %m", g_get_tmp_dir());
    sql_fail(store, reason.text);
}

static void set_rows_aside(struct store *store)
{
    struct connection *const connection = store->connection;
    struct query *const query = connection->reader->prepared;
    g_autoptr(GString) row = g_string_new("");

    while (!store->failed && fetch(store, row))
        if (!row_queue_push(&query->set_aside, row))
            fail_with_queue(store);
    end_result(store);
}

/* Never within a transaction, whose first half would be gone. */
static void reconnect_if_lost(struct store *store)
{
    struct connection *const connection = store->connection;
    struct error reason;

    if (connection->mysql && mysql_ping(connection->mysql) == 0)
        return;
    g_clear_pointer(&connection->mysql, mysql_close);
    connection->mysql = mariadb_login(store->location, &reason);
    if (!connection->mysql)
        sql_fail(store, reason.text);
}

/* The server stops at the first statement that fails. The last one's rows go to reader. */
static void send_waiting(struct store *store, struct statement *reader)
{
    struct connection *const connection = store->connection;
    GString *const waiting = connection->waiting;

    if (connection->reader)
        set_rows_aside(store);
    if (!connection->in_use)
        reconnect_if_lost(store);
    connection->in_use = true;
    MYSQL *const mysql = connection->mysql;
    int status = store->failed ? -1 : mysql_real_query(mysql, waiting->str, waiting->len) != 0;
    g_string_truncate(waiting, 0);
    for (; status == 0; status = mysql_next_result(mysql)) {
        connection->result = mysql_field_count(mysql) > 0 ? mysql_use_result(mysql) : NULL;
        if (connection->result && reader && !mysql_more_results(mysql)) {
            connection->reader = reader;
            return;
        }
        end_result(store);
    }
    if (status > 0)
        fail_with_server(store);
}

static void put_off(struct store *store, const char *text, size_t size)
{
    struct connection *const connection = store->connection;

    /* A transaction that Galera ends between two statements of one request fails neither, and the
     * rest would commit one by one. */
    if (connection->galera && connection->waiting->len > 0)
        send_waiting(store, NULL);
    if (connection->waiting->len > 0)
        g_string_append_c(connection->waiting, ';');
    g_string_append_len(connection->waiting, text, (gssize)size);
    connection->last_waiting = NULL;
}

static void script(struct store *store, const char *text)
{
    put_off(store, text, strlen(text));
    send_waiting(store, NULL);
}

static bool open_database(struct store *store, enum store_mode mode, struct error *error)
{
    struct connection *const connection = g_new0(struct connection, 1);

    (void)mode;
    store->connection = connection;
    connection->token = g_random_int_range(1, G_MAXINT32);
    connection->waiting = g_string_new("");
    connection->mysql = mariadb_login(store->location, error);
    if (!connection->mysql)
        return fail(error, "cannot open the store in MariaDB: %s", error->text);
    connection->galera = sql_value(sql_start(store, "SELECT @@global.wsrep_on"));
    return sql_finish(store, error);
}

static void close_database(struct store *store)
{
    struct connection *const connection = store->connection;

    g_clear_pointer(&connection->mysql, mysql_close);
    g_string_free(connection->waiting, true);
    g_free(connection);
}

/* The table mpiacct is made first, and marks the database as ours. It has one row. */
static int64_t read_version(struct store *store)
{
    struct statement *const tables =
        sql_start(store, "SELECT MAX(table_name = 'mpiacct') FROM information_schema.tables"
                         " WHERE table_schema = DATABASE()");
    int64_t ours = false;
    const bool any = sql_row(tables) && sql_optional(tables, &ours);

    sql_stop(tables);
    if (ours)
        return sql_value(sql_start(store, "SELECT version FROM mpiacct"));
    return any ? FOREIGN_VERSION : 0;
}

/* No lock outlasts a change to the tables, and such changes on several servers at once can hang a
 * Galera cluster. So the upgrade is leased, for a time that ends if its process dies. */
static void begin_upgrade(struct store *store, bool outdated)
{
    const struct connection *const connection = store->connection;
    const int64_t own = connection->token;

    while (outdated && !store->failed) {
        sql_run(SQL(store,
                    "UPDATE mpiacct SET upgrader = ?, lease = UNIX_TIMESTAMP() + ?"
                    " WHERE id = 1 AND (upgrader = ? OR lease < UNIX_TIMESTAMP())",
                    own, LEASE_SECONDS, own));
        if (sql_value(sql_start(store, "SELECT upgrader FROM mpiacct")) == own)
            return;
        g_usleep(LEASE_POLL_US);
    }
}

static void stamp(struct store *store, int64_t version)
{
    sql_run(SQL(store, "UPDATE mpiacct SET version = GREATEST(version, ?), lease = 0", version));
}

static void adopt(struct store *store, enum store_mode mode, bool empty)
{
    if (mode == STORE_SERVE) {
        struct statement *const select = sql_bind_text(
            sql_start(store, "SELECT IF(@@hostname = ?, @@datadir, NULL)"), g_get_host_name());
        g_free(store->disk);
        store->disk = g_strdup(sql_row(select) ? sql_text(select) : NULL);
        sql_stop(select);
    }
    if (empty)
        sql_script(store,
                   "CREATE TABLE IF NOT EXISTS mpiacct (id BIGINT PRIMARY KEY,"
                   "  version BIGINT NOT NULL, turn BIGINT NOT NULL, upgrader BIGINT NOT NULL,"
                   "  lease BIGINT NOT NULL) {keyed};"
                   "INSERT IGNORE INTO mpiacct VALUES (1, 0, 0, 0, 0)");
}

/* Writers queue for the lock of one row, and their view of the data begins once they have it.
 * Between the servers of a Galera cluster, the change to that row makes the later commit fail. */
static void begin(struct store *store, bool writing)
{
    struct connection *const connection = store->connection;

    sql_run(sql_start(store, "BEGIN"));
    if (writing)
        sql_run(sql_start(store, "UPDATE mpiacct SET turn = turn + 1 WHERE id = 1"));
    connection->in_transaction = true;
}

static void finish(struct store *store)
{
    struct connection *const connection = store->connection;

    if (connection->in_transaction)
        put_off(store, "COMMIT", strlen("COMMIT"));
    if (!store->failed && connection->waiting->len > 0)
        send_waiting(store, NULL);
    if (store->failed) {
        /* That rolls back, and a proxy can then choose a server that works. */
        end_result(store);
        g_clear_pointer(&connection->mysql, mysql_close);
        g_string_truncate(connection->waiting, 0);
    }
    connection->in_use = connection->in_transaction = false;
}

/* Finds the row of an INSERT or REPLACE that has all of its parameters there. */
static void find_row(struct query *query, const char *text)
{
    const char *const values = strstr(query->pieces[0], ") VALUES (");
    const char *const last = query->pieces[query->parameters];

    if ((g_str_has_prefix(text, "INSERT ") || g_str_has_prefix(text, "REPLACE ")) && values &&
        (g_str_equal(last, ")") || g_str_has_prefix(last, ") ON DUPLICATE KEY ")) &&
        (last[1] || !strstr(text, " ON DUPLICATE KEY "))) {
        query->before_row = (size_t)(values - query->pieces[0]) + strlen(") VALUES ");
        query->after_row = strlen(last) - 1;
    }
}

static void prepare(struct statement *statement, const char *text)
{
    struct query *const query = g_new0(struct query, 1);

    /* At each question mark that is not between quotes. */
    query->pieces = g_regex_split_simple("'[^']*'(*SKIP)(*FAIL)|\\?", text, 0, 0);
    query->parameters = (int)g_strv_length(query->pieces) - 1;
    query->text = g_string_new(query->pieces[0]);
    query->row = g_string_new("");
    find_row(query, text);
    statement->prepared = query;
}

static void reset(struct statement *statement)
{
    const struct connection *const connection = statement->store->connection;
    struct query *const query = statement->prepared;

    if (connection->reader == statement)
        end_result(statement->store);
    row_queue_clear(&query->set_aside);
    g_string_truncate(query->text, strlen(query->pieces[0]));
    query->running = false;
}

static void destroy(struct statement *statement)
{
    struct query *const query = statement->prepared;

    reset(statement);
    g_strfreev(query->pieces);
    g_string_free(query->text, true);
    g_string_free(query->row, true);
    g_free(query);
}

static void end_parameter(struct statement *statement)
{
    struct query *const query = statement->prepared;

    if (statement->parameter > query->parameters)
        sql_fail(statement->store, "a statement has too many values");
    else
        g_string_append(query->text, query->pieces[statement->parameter]);
}

static void bind_int(struct statement *statement, int64_t value)
{
    struct query *const query = statement->prepared;
    char digits[sizeof "-9223372036854775808"];

    snprintf(digits, sizeof digits, "%" PRId64, value);
    g_string_append(query->text, digits);
    end_parameter(statement);
}

/* The session's character set and SQL mode are ours, so only these two bytes have a meaning. */
static void append_quoted(GString *text, const char *data, size_t size)
{
    const size_t start = text->len;
    char *end = g_string_set_size(text, start + 2 * size + 2)->str + start;

    *end++ = '\'';
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\'' || data[i] == '\\')
            *end++ = data[i];
        *end++ = data[i];
    }
    *end++ = '\'';
    g_string_truncate(text, (size_t)(end - text->str));
}

static void bind_bytes(struct statement *statement, const void *data, size_t size, bool text)
{
    struct query *const query = statement->prepared;

    (void)text;
    if (data)
        append_quoted(query->text, data, size);
    else
        g_string_append(query->text, "NULL");
    end_parameter(statement);
}

static bool step(struct statement *statement)
{
    struct store *const store = statement->store;
    const struct connection *const connection = store->connection;
    struct query *const query = statement->prepared;

    if (!query->running) {
        put_off(store, query->text->str, query->text->len);
        send_waiting(store, statement);
    }
    query->running = true;
    query->offset = 0;
    if (connection->reader == statement)
        return fetch(store, query->row);
    if (row_queue_is_empty(&query->set_aside))
        return false;
    if (!row_queue_pop(&query->set_aside, query->row))
        fail_with_queue(store);
    return !store->failed;
}

static void run(struct statement *statement)
{
    struct connection *const connection = statement->store->connection;
    GString *const waiting = connection->waiting;
    const struct query *const query = statement->prepared;

    if (waiting->len > 0 && connection->last_waiting == query && query->before_row > 0) {
        g_string_append_c(g_string_truncate(waiting, waiting->len - query->after_row), ',');
        g_string_append_len(waiting, query->text->str + query->before_row,
                            (gssize)(query->text->len - query->before_row));
    } else {
        put_off(statement->store, query->text->str, query->text->len);
    }
    connection->last_waiting = query;
    if (connection->waiting->len > MOST_WAITING)
        send_waiting(statement->store, NULL);
}

static const void *read_bytes(struct statement *statement, size_t *size, bool text)
{
    struct query *const query = statement->prepared;
    size_t stored = 0;

    (void)text;
    if (query->offset < query->row->len)
        memcpy(&stored, query->row->str + query->offset, sizeof stored);
    query->offset += sizeof stored + stored;
    *size = stored > 0 ? stored - 1 : 0;
    return stored > 0 ? query->row->str + query->offset - stored : NULL;
}

static bool read_int(struct statement *statement, int64_t *value)
{
    size_t size;
    const char *const digits = read_bytes(statement, &size, true);

    *value = digits ? strtoll(digits, NULL, 10) : 0;
    return digits;
}

const struct driver mariadb_driver = {
    .keys_at_once = 64,
    .open = open_database,
    .close = close_database,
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
