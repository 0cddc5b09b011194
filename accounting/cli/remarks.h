/* What a person should know before trusting a table. */
#ifndef MPIACCT_CLI_REMARKS_H
#define MPIACCT_CLI_REMARKS_H

#include "accounting/cli/output.h"

#define REMARK_PURGED "the ranks and nodes of job %u are purged: only its totals are left"

/* Says what the job, or the step if there is one, lacks. In a listing that is only what makes it
 * partial. */
void remarks_make(struct output *output, const Query__Job *job, const Query__Step *step,
                  bool listing);

/* The same as an array of lines. */
GPtrArray *remarks_list(const Query__Job *job, const Query__Step *step, bool listing);

/* Passes on the reasons that one of their records gives for blank fields. */
void remarks_on_record(struct output *output, const Query__Job *job, const Query__Step *step,
                       const Record__Node *record);

#endif
