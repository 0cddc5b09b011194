/* mpiacct's --explain, --summary and --html. */
#ifndef MPIACCT_DIAGNOSIS_DIAGNOSE_H
#define MPIACCT_DIAGNOSIS_DIAGNOSE_H

#include "accounting/cli/flags.h"
#include "accounting/cli/show.h"

struct diagnosis {
    bool explain;
    bool summary;
    bool one_step;    /* for srun: the steps are the components of one, and some may not exist */
    const char *html; /* a file's name, "-" for the output, or NULL */
};

/* Their offsets are in struct diagnosis. */
extern const struct flag diagnosis_flags[];

bool diagnosis_is_wanted(const struct diagnosis *diagnosis);

/* Writes what is wanted of the jobs that show selects. */
bool diagnose(const struct diagnosis *diagnosis, const struct show *show, FILE *file,
              struct error *error);

#endif
