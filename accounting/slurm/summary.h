/* The line of JSON that goes into a job's own record in slurmdbd. */
#ifndef MPIACCT_SLURM_SUMMARY_H
#define MPIACCT_SLURM_SUMMARY_H

#include "accounting/model/totals.h"

/* Returns at most 200 characters. Free them with g_free. */
char *summary_create(const struct totals *totals);

/* Whether a field that holds text, which may be NULL, is empty or holds a summary and no more. */
bool summary_may_replace(const char *text);

#endif
