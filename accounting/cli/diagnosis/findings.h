/* What stands out in a profile, and the cause that follows from it. */
#ifndef MPIACCT_DIAGNOSIS_FINDINGS_H
#define MPIACCT_DIAGNOSIS_FINDINGS_H

#include "accounting/cli/diagnosis/profile.h"

/* Ranks that follow each other in a profile. */
struct rank_range {
    const struct profile_rank *first;
    size_t count;
};

/* Ranks are compared only within a run, so all but the symptoms are of the main run: the one with
 * the most rank time. Pointers are NULL if there is no such thing. */
struct findings {
    struct symptoms symptoms;
    enum cause cause;
    size_t run_count;
    struct rank_range run;
    uint64_t run_time; /* its longest window */
    const struct profile_rank *busiest;
    const struct profile_rank *idlest;
};

struct findings findings_of(const struct profile *profile);

/* The figures behind the cause, as a sentence or two. Free it with g_free. */
char *findings_evidence(const struct findings *findings, const struct profile *profile);

#endif
