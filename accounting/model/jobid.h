/* Job ids as sacct reads and writes them: 42, 42_7 or 42+1, then perhaps .0 or .batch. */
#ifndef MPIACCT_MODEL_JOBID_H
#define MPIACCT_MODEL_JOBID_H

#include <glib.h>

#include "accounting/model/query.pb-c.h"
#include "common/error.h"

enum { JOB_ID_SIZE = 64 };

/* Appends a Query__Selector, to be freed with g_free, for each id of a comma-separated list. */
bool jobid_parse_list(const char *list, GPtrArray *selectors, struct error *error);

void jobid_format(const Query__Selector *selector, char id[JOB_ID_SIZE]);

/* step may be NULL. With raw, a part of an array or heterogeneous job goes by its own number. */
Query__Selector jobid_select(const Query__Job *job, const Query__Step *step, bool raw);
void jobid_of(const Query__Job *job, const Query__Step *step, bool raw, char id[JOB_ID_SIZE]);

#endif
