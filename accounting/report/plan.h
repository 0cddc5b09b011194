/* Cuts a report's period into the fewest pieces for which the store has sums. */
#ifndef MPIACCT_REPORT_PLAN_H
#define MPIACCT_REPORT_PLAN_H

#include "accounting/report/calendar.h"
#include "accounting/report/groups.h"

struct piece {
    struct span span;
    enum term term; /* TERM_NONE for a part of a day */
    bool opens;     /* it is the first in its rows, so jobs that ran into it count */
    char day[DATE_SIZE];
    char month[DATE_SIZE];
};

/* What a row with these keys spans. TERM_NONE is the whole period. */
enum term plan_term(const struct key_list *keys);

/* Returns the pieces in their order. None is longer than a row. */
GArray *plan_create(GTimeZone *zone, struct span period, enum term rows);

/* The index of the first piece that ends after time, or else their number. */
unsigned plan_find(const GArray *plan, int64_t time);

#endif
