/* The books' sums for each day and month: see book.h. For use inside the store. */
#ifndef MPIACCT_STORE_SUMS_H
#define MPIACCT_STORE_SUMS_H

#include "accounting/report/calendar.h"
#include "accounting/report/entry.h"
#include "accounting/store/sql.h"

/* The sum over the jobs that share a shape, and the keys up to grain. The other keys are "". */
struct sums_row {
    enum origin grain;
    enum term term;
    int64_t period; /* its first second */
    int64_t id;     /* a digest of labels and shape */
    struct labels labels;
    struct sum sum;
};

/* Parts are kept for the whole site and for the finest grain. */
static inline bool sums_have_parts(enum origin grain)
{
    return grain != FROM_OWNER;
}

/* Finds the rows with the grain, term, period and cluster of like, of one user or with NULL of all,
 * and their parts of one kind. */
struct statement *sums_select(struct store *store, const struct sums_row *like, const uint32_t *uid,
                              enum part_kind kind);

/* Fills in the rest of row. Its texts are valid until the next call. */
bool sums_next(struct statement *select, struct sums_row *row);

/* After that, the row's parts, or NULL. */
GBytes *sums_read_parts(struct statement *select);

/* Changes to the sums, gathered so that each row is written once. */
GHashTable *sums_begin_changes(void);

/* Notes that entry, which must outlive the changes, is added (1) or taken out (-1). */
void sums_change(GHashTable *changes, GTimeZone *zone, const struct entry *entry, int sign);

void sums_write_changes(struct store *store, GHashTable *changes);

#endif
