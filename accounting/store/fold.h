/* Keeps the totals of runs, steps and jobs equal to their records. For use inside the store. */
#ifndef MPIACCT_STORE_FOLD_H
#define MPIACCT_STORE_FOLD_H

#include "accounting/store/sql.h"
#include "common/record.h"

/* Counts a record that has just been stored, in place of old if that is not NULL. As a rule the
 * work does not grow with the job. */
void fold_record(struct store *store, int64_t job, const Record__Node *old,
                 const Record__Node *record);

/* Adds up all the records of a job and its family afresh, and drops what has none. */
void fold_afresh(struct store *store, int64_t job);

/* The record in a row of the table, or NULL after a failure. Free it with record_destroy. */
Record__Node *fold_load_record(struct store *store, int64_t row);

/* For purging: the totals stay as they are. */
void fold_delete_record(struct store *store, int64_t row);

#endif
