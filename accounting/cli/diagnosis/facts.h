/* A job's figures in plain words, the same on a terminal and on a web page. */
#ifndef MPIACCT_DIAGNOSIS_FACTS_H
#define MPIACCT_DIAGNOSIS_FACTS_H

#include "accounting/cli/diagnosis/findings.h"
#include "accounting/cli/diagnosis/phrase.h"

struct fact {
    const char *label;
    char *text;
};

/* An array of struct fact. What is not known is left out. */
GArray *facts_list(const struct profile *profile, const struct findings *findings);

/* An array of lines that say what the figures lack. marks adds one that explains "~". */
GPtrArray *facts_caveats(const struct profile *profile, const struct findings *findings,
                         bool marks);

/* Empty if it is not known. */
struct phrase facts_efficiency(const struct totals *totals, enum tally which);

/* The table of functions. */
enum { CALL_COLUMNS = 5 };
extern const char *const call_headings[CALL_COLUMNS];

struct call_cells {
    struct phrase cell[CALL_COLUMNS];
    double share; /* of the ranks' time */
};

struct call_cells facts_of_call(const struct profile *profile, unsigned index);

#endif
