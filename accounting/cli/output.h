/* Writes rows as they come: as a table, with delimiters, or as JSON. */
#ifndef MPIACCT_CLI_OUTPUT_H
#define MPIACCT_CLI_OUTPUT_H

#include <stdio.h>

#include "accounting/cli/fields.h"

enum layout { LAYOUT_TABLE, LAYOUT_PARSABLE, LAYOUT_PARSABLE2, LAYOUT_JSON };

struct style {
    enum layout layout;
    bool no_header;
    bool no_convert;
};

struct output;

/* columns must outlive the output. name is the key of the rows in JSON. */
struct output *output_create(FILE *file, const struct style *style, const GArray *columns,
                             const char *name);
void output_destroy(struct output *output);

void output_row(struct output *output, const struct row *row);
uint64_t output_row_count(const struct output *output);

/* Keeps a line for standard error, to follow the rows. A remark is only for a table, since the
 * other layouts have fields that say the same. */
void output_warn(struct output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool output_takes_remarks(const struct output *output);

/* Call this once all rows are written. */
bool output_finish(struct output *output, struct error *error);

#endif
