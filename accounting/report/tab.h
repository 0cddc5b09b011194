/* Adds up one table of a report from entries, and from the store's sums of days and months. */
#ifndef MPIACCT_REPORT_TAB_H
#define MPIACCT_REPORT_TAB_H

#include "accounting/report/entry.h"
#include "accounting/report/plan.h"

struct tab {
    struct key_list keys;
    enum origin grain;    /* the finest that a key needs, up to FROM_JOB */
    enum part_kind parts; /* that a key needs */
    struct groups *groups;
    const char *failure; /* or NULL */
};

/* Takes the words of the keys, for one of so many tables. Call tab_clear afterwards, also if it
 * fails. */
bool tab_init(struct tab *tab, char *const *words, size_t count, unsigned tables,
              struct error *error);
void tab_clear(struct tab *tab);

/* Adds a piece's sum, or if the keys need them its parts. */
void tab_add_sum(struct tab *tab, const struct piece *piece, const struct labels *labels,
                 const struct sum *sum, GBytes *parts);

/* Adds (1) or takes out (-1) an entry's share of each of count pieces that follow each other. */
void tab_add_entry(struct tab *tab, const struct piece *pieces, size_t count,
                   const struct entry *entry, int sign);

#endif
