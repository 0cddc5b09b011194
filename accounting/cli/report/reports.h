/* The reports of mpiacct-report. */
#ifndef MPIACCT_REPORT_REPORTS_H
#define MPIACCT_REPORT_REPORTS_H

#include "accounting/cli/report/result.h"

struct report_kind {
    const char *name;
    const char *by;     /* its keys without by=. After a ; come those of a further table */
    const char *format; /* the fields after the keys */
    const char *sort;
    uint64_t top_count; /* 0 for all rows */
    enum key own;       /* a key that it always has, or KEY_COUNT */
    enum key folded;    /* see struct result */
    bool only_culprits; /* it leaves out rows whose sort field is 0 */
    const char *help;
    const char *legend; /* for a table, or NULL */
};

extern const struct report_kind report_kinds[]; /* ends with a row of zeros */

/* The name may be in any letter case, and cut short. Returns NULL if there is none. */
const struct report_kind *reports_find(const char *name, struct error *error);

/* One table of a report. */
struct table_order {
    const struct report_kind *kind;
    struct key_list by;
    uint64_t top_count; /* may be 0 as above */
};

/* For a report by its name, and keys as in by=. Both must be right. */
struct table_order reports_order(const char *name, const char *by, uint64_t top_count);

/* Fetches and ranks the tables, as for results_fetch. */
GPtrArray *reports_make(const struct question *question, const struct table_order *tables,
                        size_t count, struct error *error);

#endif
