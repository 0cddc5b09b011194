/* The columns of jobs and steps that follow from METRICS, TALLIES and query.proto's Details.
 *
 * In a statement, {job totals}, {step totals}, {job details} and {step details} list them, and
 * {set job totals} and so on assign a parameter to each. The same goes for {sum keys} and
 * {sum amounts}, which follow from KEYS and AMOUNTS. {marks for ...} is a parameter for each, and
 * {renew ...} gives each its new value after {then set}. */
#ifndef MPIACCT_STORE_COLUMNS_H
#define MPIACCT_STORE_COLUMNS_H

#include "accounting/model/totals.h"
#include "accounting/store/sql.h"

enum level { LEVEL_JOB, LEVEL_STEP };

/* Defines those names. A column that the file lacks is added, or else reads as NULL. */
void columns_define(struct store *store, bool add_missing);

struct statement *columns_bind_totals(struct statement *statement, const struct totals *totals);
void columns_read_totals(struct statement *statement, struct totals *totals);

struct statement *columns_bind_details(struct statement *statement, enum level level,
                                       const Query__Details *details);
/* The texts are valid until the statement moves on. */
void columns_read_details(struct statement *statement, enum level level, Query__Details *details);

/* A step's id as stored. Slurm's named steps become negative, and so come first, as in sacct. */
static inline int64_t step_number(uint32_t step_id)
{
    return (int32_t)step_id;
}

#endif
