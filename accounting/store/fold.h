/* Keeps the totals of runs, steps and jobs equal to their records. For use inside the store. */
#ifndef MPIACCT_STORE_FOLD_H
#define MPIACCT_STORE_FOLD_H

#include "accounting/store/jobs.h"
#include "accounting/store/runs.h"

/* What a record adds. */
struct share {
    int64_t step;
    uint32_t node_count;
    bool snapshot;
    struct totals totals;
    size_t run_count;
    int64_t *run_ids;
    struct run *runs;
};

void share_init(struct share *share, const Record__Node *record);
void share_clear(struct share *share);

/* Tells the sheet which rows fold_record would need. */
void fold_expect(struct sheet *sheet, const struct job_row *job, const struct share *share);

/* Counts a record that has just been stored, in place of old if that is not NULL. As a rule the
 * work does not grow with the job. It may flush the sheet. */
void fold_record(struct sheet *sheet, struct job_row *job, const struct share *old,
                 const struct share *share);

/* Adds up all the records of a job and its family afresh, and drops what has none. */
void fold_afresh(struct store *store, int64_t job);

#endif
