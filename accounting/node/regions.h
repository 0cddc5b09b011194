/* A table of regions, with one row for each path. */
#ifndef MPIACCT_NODE_REGIONS_H
#define MPIACCT_NODE_REGIONS_H

#include "common/ledger.h"
#include "common/record.h"

/* Rows move, so region.path is set only by regions_list. */
struct region_row {
    Record__Region region;
    char path[256];
};

struct regions {
    struct region_row *rows;
    size_t count;
};

/* Reads a ledger's entries, in their own order. A region that is still open ends at end, with the
 * rank's totals. Returns false if memory runs out. */
bool regions_read(struct regions *regions, const struct ledger_header *header,
                  const struct ledger_entry *entries, size_t count, const struct metrics *totals,
                  uint64_t end, bool sampled);

/* As those of calls.h. */
bool regions_add(struct regions *total, const struct regions *part);
void regions_list(const struct regions *regions, Record__Region **list);
void regions_clear(struct regions *regions);

#endif
