#include "accounting/store/copy.h"

#include <string.h>

#include "accounting/store/driver.h"
#include "common/hash.h"

enum { BYTES_PER_COMMIT = 16 << 20, ROWS_PER_TELLING = 4096 };

/* Equal for the same rows in any order. */
struct digest {
    uint64_t rows;
    uint64_t sum;
};

struct table {
    const char *name;
    GString *kinds; /* for each column I, T or B: integer, text or bytes */
    const char *select;
    const char *insert;
    struct digest digest; /* of the source */
};

struct copier {
    struct store *from;
    struct store *to;
    const struct copy_progress *progress;
    struct error *error;
    GArray *tables;
    int64_t token; /* in the target's table copying, while it is ours */
    uint64_t rows_to_pass;
    uint64_t rows_passed;
    size_t uncommitted;
};

static const char *statement_of(char *text)
{
    const char *const kept = g_intern_string(text);

    g_free(text);
    return kept;
}

static void table_clear(void *table)
{
    g_string_free(((struct table *)table)->kinds, true);
}

/* The source names the columns. MariaDB does not tell text from bytes, and only a target needs to.
 */
static struct table describe(const struct copier *copier, const char *name)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) columns = g_string_new("");
    g_autoptr(GString) marks = g_string_new("");
    struct table table = {name, .kinds = g_string_new("")};
    struct statement *select = sql_bind_text(sql_start(copier->to, "{columns of ?}"), name);

    while (sql_row(select)) {
        const char *const column = g_intern_string(sql_text(select));
        g_autofree char *type = g_ascii_strup(sql_text(select), -1);
        g_hash_table_insert(types, (void *)column,
                            strstr(type, "INT")    ? "I"
                            : strstr(type, "TEXT") ? "T"
                                                   : "B");
    }
    for (select = sql_bind_text(sql_start(copier->from, "{columns of ?}"), name);
         sql_row(select);) {
        const char *const column = g_intern_string(sql_text(select));
        const char *const kind = g_hash_table_lookup(types, column);
        const char *const comma = columns->len > 0 ? ", " : "";
        struct error reason;
        if (!kind) {
            error_set(&reason, "this mpiacct does not know its column %s.%s", name, column);
            sql_fail(copier->from, reason.text);
            break;
        }
        g_string_append(table.kinds, kind);
        g_string_append_printf(columns, "%s%s", comma, column);
        g_string_append_printf(marks, "%s?", comma);
    }
    sql_stop(select);
    table.select = statement_of(g_strdup_printf("SELECT %s FROM %s", columns->str, name));
    table.insert = statement_of(
        g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", name, columns->str, marks->str));
    return table;
}

static struct table *table_at(const struct copier *copier, unsigned index)
{
    return &g_array_index(copier->tables, struct table, index);
}

static int64_t ask_of_table(struct store *store, const char *before, const struct table *table,
                            const char *after)
{
    return sql_value(sql_start(store, statement_of(g_strconcat(before, table->name, after, NULL))));
}

static void list_tables(struct copier *copier)
{
    struct statement *const select = sql_start(copier->from, "{tables}");

    while (sql_row(select)) {
        const char *const name = g_intern_string(sql_text(select));
        if (g_str_equal(name, "copying"))
            continue;
        const struct table table = describe(copier, name);
        g_array_append_val(copier->tables, table);
        if (copier->progress)
            copier->rows_to_pass +=
                2 * (uint64_t)ask_of_table(copier->from, "SELECT COUNT(*) FROM ", &table, "");
    }
}

static void begin(const struct copier *copier)
{
    struct store *const to = copier->to;

    sql_begin_writing(to);
    if (sql_value(sql_start(to, "SELECT token FROM copying")) != copier->token)
        sql_fail(to, "another move into it has begun");
}

/* Moves the current row's cells on to insert, if that is not NULL. Returns their hash. */
static uint64_t pass_row(struct copier *copier, const struct table *table, struct statement *select,
                         struct statement *insert)
{
    uint64_t hash = HASH_SEED;

    for (const char *kind = table->kinds->str; *kind; kind++) {
        int64_t number;
        size_t size = sizeof number;
        const void *data;
        if (*kind == 'I') {
            data = sql_optional(select, &number) ? &number : NULL;
            if (insert)
                sql_bind_optional(insert, data, number);
        } else if (*kind == 'T') {
            data = sql_text(select);
            size = data ? strlen(data) : 0;
            if (insert)
                sql_bind_text(insert, data);
        } else {
            data = sql_blob(select, &size);
            if (insert)
                sql_bind_bytes(insert, data, size);
        }
        size = data ? size : SIZE_MAX;
        hash = hash_bytes(hash_bytes(hash, &size, sizeof size), data, data ? size : 0);
        copier->uncommitted += insert && data ? size : 0;
    }
    return hash;
}

/* Returns false, with the error, as soon as the target has failed. */
static bool commit_if_due(struct copier *copier)
{
    if (copier->uncommitted < BYTES_PER_COMMIT && !sql_failed(copier->to))
        return true;
    copier->uncommitted = 0;
    if (!store_commit(copier->to, copier->error))
        return false;
    begin(copier);
    return true;
}

static bool pass_table(struct copier *copier, struct store *store, const struct table *table,
                       bool copying, struct digest *digest)
{
    struct statement *const select = sql_start(store, table->select);

    *digest = (struct digest){0};
    while (sql_row(select)) {
        struct statement *const insert = copying ? sql_start(copier->to, table->insert) : NULL;
        digest->sum += pass_row(copier, table, select, insert);
        digest->rows++;
        if (copying)
            sql_run(insert);
        if (copying && !commit_if_due(copier)) {
            sql_fail(store, "the copy has failed"); /* which spares reading the rest */
            sql_stop(select);
            return false;
        }
        if (copier->progress && ++copier->rows_passed % ROWS_PER_TELLING == 0)
            copier->progress->tell(
                copier->progress->context,
                MIN((double)copier->rows_passed / (double)copier->rows_to_pass, 1));
    }
    return true;
}

/* Takes the digests, and ends the source's transaction. */
static bool pass_source(struct copier *copier, bool copying)
{
    if (copying)
        begin(copier);
    for (unsigned i = 0; i < copier->tables->len; i++)
        if (!pass_table(copier, copier->from, table_at(copier, i), copying,
                        &table_at(copier, i)->digest))
            return false;
    return sql_finish(copier->from, copier->error) && sql_finish(copier->to, copier->error);
}

/* Sets *different to the first table that differs, or to NULL. */
static bool compare(struct copier *copier, const char **different)
{
    *different = NULL;
    sql_begin_reading(copier->to);
    for (unsigned i = 0; i < copier->tables->len && !*different; i++) {
        const struct table *const table = table_at(copier, i);
        struct digest digest;
        pass_table(copier, copier->to, table, false, &digest);
        if (digest.rows != table->digest.rows || digest.sum != table->digest.sum)
            *different = table->name;
    }
    return sql_finish(copier->to, copier->error);
}

/* Sets the token and empties the target, unless that holds something of value. */
static bool claim(struct copier *copier)
{
    struct store *const to = copier->to;
    bool in_use = false;

    sql_begin_writing(to);
    if (!sql_value(sql_start(to, "SELECT token FROM copying")))
        for (unsigned i = 0; i < copier->tables->len; i++)
            in_use |= ask_of_table(to, "SELECT 1 FROM ", table_at(copier, i), " LIMIT 1") != 0;
    if (!in_use) {
        copier->token = g_random_int_range(1, G_MAXINT32);
        sql_run(sql_start(to, "DELETE FROM copying"));
        sql_run(SQL(to, "INSERT INTO copying (token) VALUES (?)", copier->token));
    }
    if (!store_commit(to, copier->error))
        return false;
    for (unsigned i = 0; i < copier->tables->len && !in_use; i++) {
        g_autofree char *empty = g_strconcat("{empty} ", table_at(copier, i)->name, NULL);
        sql_script(to, empty);
    }
    return sql_finish(to, copier->error);
}

static bool copy(struct copier *copier)
{
    const char *different;

    sql_begin_reading(copier->from);
    list_tables(copier);
    if (!sql_finish(copier->to, copier->error))
        return false;
    if (sql_failed(copier->from))
        return sql_finish(copier->from, copier->error);
    if (!claim(copier) || !pass_source(copier, copier->token != 0) || !compare(copier, &different))
        return false;
    if (copier->token == 0)
        return !different ||
               fail(copier->error, "%s holds other jobs already, and is left as it is",
                    copier->to->location);
    if (different)
        return fail(copier->error, "the copy's table %s differs from the original; try again",
                    different);
    begin(copier);
    sql_run(sql_start(copier->to, "DELETE FROM copying"));
    return store_commit(copier->to, copier->error);
}

bool store_copy(struct store *from, struct store *to, const struct copy_progress *progress,
                struct copy_result *result, struct error *error)
{
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(struct table));
    struct copier copier = {from, to, progress, error, .tables = tables};

    g_array_set_clear_func(tables, table_clear);
    const bool ok = copy(&copier);
    *result = (struct copy_result){.was_there = copier.token == 0};
    for (unsigned i = 0; i < tables->len; i++) {
        const struct table *const table = table_at(&copier, i);
        result->rows += table->digest.rows;
        if (g_str_equal(table->name, "jobs"))
            result->jobs = table->digest.rows;
    }
    /* Only after a failure is anything left to end, and the error has its cause. */
    sql_finish(to, &(struct error){""});
    sql_finish(from, &(struct error){""});
    return ok;
}
