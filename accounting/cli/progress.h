/* What snapshots say of a job, or of its step if that is not NULL. */
#ifndef MPIACCT_CLI_PROGRESS_H
#define MPIACCT_CLI_PROGRESS_H

#include "accounting/model/totals.h"

/* Whether the last word of one of its nodes is a snapshot. */
bool progress_is_open(const Query__Job *job, const Query__Step *step);

/* Whether it is open, and Slurm has not told of its end. */
bool progress_is_running(const Query__Job *job, const Query__Step *step);

/* The seconds since its latest record. */
uint64_t progress_age(const Query__Job *job, const Query__Step *step);

#endif
