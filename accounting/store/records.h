/* The rows of node records, for use inside the store. row is always a row's id.
 *
 * A record's bytes lie apart, in small pieces. Those fill the pages of both databases, which waste
 * up to half of a page on a large value, and no record is too large for max_allowed_packet. */
#ifndef MPIACCT_STORE_RECORDS_H
#define MPIACCT_STORE_RECORDS_H

#include "accounting/store/sheet.h"
#include "common/record.h"

struct record_row {
    struct sheet_row row; /* by job, step and node */
    int64_t id;           /* each version has a new one */
    int64_t record_id;
    int64_t sequence;
    int64_t start_time;
};

extern const struct sheet_table record_table;

/* Gives the row a new id and these bytes, in place of any that it had. */
void records_put(struct sheet *sheet, struct record_row *record, GBytes *blob);

/* Returns the row, or 0. */
int64_t records_find(struct store *store, int64_t job, int64_t step, const char *node);

/* Sets blobs[i] for rows[i], as far as a few megabytes go, and leaves the others as they are. */
void records_load_blobs(struct store *store, const int64_t *rows, unsigned count, GBytes **blobs);

/* These two return NULL if there is no such row, and after a failure. */
GBytes *records_load_blob(struct store *store, int64_t row);
Record__Node *records_load(struct store *store, int64_t row); /* free it with record_destroy */

void records_delete(struct store *store, int64_t row);

#endif
