/* Grid Engine's two layouts: a block of names and values for each row, and a table of sums. */
#ifndef MPIACCT_CLI_QACCT_H
#define MPIACCT_CLI_QACCT_H

#include <glib.h>
#include <stdio.h>

#include "accounting/cli/row.h"

/* What a table can sum by, in the order of its columns. */
enum qacct_key { KEY_HOST, KEY_QUEUE, KEY_GROUP, KEY_OWNER, KEY_PROJECT, KEY_ACCOUNT, KEY_COUNT };

/* The row is that of a job, a node or a rank. */
void qacct_write_block(FILE *file, const struct row *row);

struct qacct_table;

struct qacct_table *qacct_table_create(const bool by[KEY_COUNT]);
void qacct_table_destroy(struct qacct_table *table);
void qacct_table_add(struct qacct_table *table, const struct row *row);

/* Writes nothing if no row was added. */
void qacct_table_write(const struct qacct_table *table, FILE *file);

/* For both: appends a field of mpiacct as safe text, or returns false if the row lacks it.
 * name must be a constant. */
bool qacct_append_field(GString *text, const char *name, const struct row *row);

#endif
