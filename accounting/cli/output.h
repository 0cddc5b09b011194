/* Writes rows as they come: as a table, with delimiters, as CSV or as JSON. */
#ifndef MPIACCT_CLI_OUTPUT_H
#define MPIACCT_CLI_OUTPUT_H

#include <stdio.h>

#include "accounting/cli/fields.h"
#include "accounting/cli/style.h"

struct output;

/* columns must outlive the output. name is the key of the rows in JSON. */
struct output *output_create(FILE *file, const struct style *style, const GArray *columns,
                             const char *name);
void output_destroy(struct output *output);

/* Before the first row: holds the rows back until output_finish, as for --sort. */
bool output_sort(struct output *output, const char *list, struct error *error);

/* Before the first row: hands each row to visit, for a command with a layout of its own. */
typedef void row_visitor(const struct row *row, void *context);
void output_divert(struct output *output, row_visitor *visit, void *context);

void output_row(struct output *output, const struct row *row);
uint64_t output_row_count(const struct output *output);

const char *output_name(const struct output *output);

/* Whether there is a column whose name contains part. */
bool output_has_field(const struct output *output, const char *part);

/* Keeps a line for standard error, to follow the rows once. A remark is only for a table, since the
 * other layouts have fields that say the same. */
void output_warn(struct output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool output_takes_remarks(const struct output *output);

/* Call this once all rows are written. */
bool output_finish(struct output *output, struct error *error);

#endif
