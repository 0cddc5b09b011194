/* What the views of calls, sizes and regions share. Each adds up a list that every node record has
 * for all its ranks, and that with detail every rank has for itself. */
#ifndef MPIACCT_CLI_BREAKDOWN_H
#define MPIACCT_CLI_BREAKDOWN_H

#include "accounting/cli/group.h"

/* The lists of a node or a rank. */
struct lists {
    Record__Call *const *calls;
    size_t call_count;
    Record__Region *const *regions;
    size_t region_count;
};

struct breakdown {
    const char *what; /* a plural, for messages */
    GHashTable *(*create)(void);
    void (*add)(GHashTable *table, const struct lists *lists);
    /* Writes a row for each entry, as a part of whole. */
    void (*write)(struct output *output, GHashTable *table, const struct row *whole);
};

bool breakdown_write(const struct breakdown *breakdown, const struct group *group,
                     struct output *output, struct error *error);

/* If no rank has a list of its own, this says so and does as breakdown_write. */
bool breakdown_write_by_rank(const struct breakdown *breakdown, const struct group *group,
                             struct output *output, struct error *error);

#endif
