/* Statements, for use inside the store. Their SQL keeps to what both SQLite and MariaDB take, with
 * the names of dialect.h for the rest.
 *
 * The first failure sticks: later statements do nothing and give no rows, until sql_finish reports
 * it. Parameters are bound, and columns are read, from left to right. */
#ifndef MPIACCT_STORE_SQL_H
#define MPIACCT_STORE_SQL_H

#include <glib.h>

#include "accounting/store/store.h"

struct statement;

/* The most bytes in a text that is part of a key. */
#define SQL_KEY_TEXT_MAX 255

/* Makes "{name}" stand for text in statements. */
void sql_define(struct store *store, const char *name, const char *text);

void sql_fail(struct store *store, const char *reason);
bool sql_failed(const struct store *store);

/* Runs statements that are made up at run time and have no parameters. */
void sql_script(struct store *store, const char *text);

void sql_begin_reading(struct store *store);

/* Ends the transaction if there is one, and reports and forgets a failure. */
bool sql_finish(struct store *store, struct error *error);

/* text must be a constant or from g_intern_string, since its address finds the prepared statement
 * again. That has one user at a time. SQL also binds the first parameters, which must be integers.
 */
struct statement *sql_start(struct store *store, const char *text);
#define SQL(store, text, ...)                                             \
    sql_bind_ints(sql_start(store, text), (const int64_t[]){__VA_ARGS__}, \
                  sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* Each statement is a round trip to MariaDB, so rows are best read in bunches. For a text whose
 * first parameters are those of SQL_IN_BUNCH. It takes up to SQL_BUNCH ids, none of them negative.
 */
enum { SQL_BUNCH = 32 };
#define SQL_EIGHT "?, ?, ?, ?, ?, ?, ?, ?"
#define SQL_IN_BUNCH " IN (" SQL_EIGHT ", " SQL_EIGHT ", " SQL_EIGHT ", " SQL_EIGHT ")"
struct statement *sql_start_bunch(struct store *store, const char *text, const int64_t *ids,
                                  size_t count);
struct statement *sql_bind_bunch(struct statement *statement, const int64_t *ids, size_t count);

/* For other keys: select, a WHERE that takes a row if it fits any of count conditions, and the
 * rest. Give sql_keys_at_once of them at a time. */
struct statement *sql_start_any(struct store *store, const char *select, const char *condition,
                                unsigned count, const char *rest);
unsigned sql_keys_at_once(const struct store *store);

/* These return the statement. What they bind must outlive its run. */
struct statement *sql_bind_ints(struct statement *statement, const int64_t *values, size_t count);
struct statement *sql_bind_int(struct statement *statement, int64_t value);
struct statement *sql_bind_optional(struct statement *statement, bool known, int64_t value);
struct statement *sql_bind_text(struct statement *statement, const char *text);
struct statement *sql_bind_blob(struct statement *statement, GBytes *blob);
struct statement *sql_bind_bytes(struct statement *statement, const void *data, size_t size);

/* Moves to the next row. Call sql_stop if you leave before it returns false. Other statements may
 * run meanwhile. MariaDB sends all rows in any case, so give a LIMIT if you want few of many. */
bool sql_row(struct statement *statement);
void sql_stop(struct statement *statement);

/* NULL reads as 0 or as a null pointer. A pointer is valid until the statement moves on. */
int64_t sql_int(struct statement *statement);
bool sql_optional(struct statement *statement, int64_t *value);
const char *sql_text(struct statement *statement);
const void *sql_blob(struct statement *statement, size_t *size);

/* Reads an integer that is known to be among ids, and returns its place there. */
size_t sql_index(struct statement *statement, const int64_t *ids);

/* Each of these runs the whole statement. */
void sql_run(struct statement *statement);
int64_t sql_value(struct statement *statement);  /* the first row's first column, or 0 */
GArray *sql_values(struct statement *statement); /* the first column, as int64_t */

#endif
