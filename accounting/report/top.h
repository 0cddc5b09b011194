/* Keeps the jobs that lost most core time. */
#ifndef MPIACCT_REPORT_TOP_H
#define MPIACCT_REPORT_TOP_H

#include "accounting/report/tab.h"

struct top;

struct top *top_create(size_t count);
void top_destroy(struct top *top);

/* What a job must have lost more than to enter. It never falls. */
wide top_bar(const struct top *top);

/* Whether the entry would, by its share of the period. */
bool top_admits(const struct top *top, const struct entry *entry, struct span period);

/* Takes an entry that it admits. */
void top_add(struct top *top, struct entry *entry, struct span period);

/* Adds the share of each job that it holds. */
void top_post(const struct top *top, struct tab *tab);

#endif
