/* Asks for jobs, and makes a profile of each job, or of each step that was named. */
#ifndef MPIACCT_DIAGNOSIS_SURVEY_H
#define MPIACCT_DIAGNOSIS_SURVEY_H

#include "accounting/cli/diagnosis/profile.h"
#include "accounting/cli/show.h"

struct survey {
    const struct show *show; /* which jobs, and from where */
    bool with_records;       /* without, a profile has only its id and row */
    bool lenient;            /* a selector that finds nothing is no error */
    bool by_step;            /* a profile for each step, even of a whole job */

    GPtrArray *profiles;
    GPtrArray *pages;
    const Query__Job *job;
};

/* Fails if an id matches nothing. Call survey_clear in any case. */
bool survey_run(struct survey *survey, struct error *error);
void survey_clear(struct survey *survey);

#endif
