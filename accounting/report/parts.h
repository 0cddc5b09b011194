/* A sum broken down by node, or by function and size class. */
#ifndef MPIACCT_REPORT_PARTS_H
#define MPIACCT_REPORT_PARTS_H

#include <glib.h>

#include "accounting/report/sum.h"

enum part_kind { PARTS_NODES, PARTS_CALLS, PARTS_NONE };

struct part {
    const char *name;
    uint32_t size_class;
    uint64_t shape; /* in a set, as given to parts_find */
    struct sum sum;
};

/* A set of struct part. */
GHashTable *parts_create(void);

/* Adds the part if it is new. */
struct sum *parts_find(GHashTable *parts, const char *name, uint32_t size_class, uint64_t shape);

/* As the store keeps them: a compressed Book__Parts. Returns NULL if all are zero. */
GBytes *parts_pack(GHashTable *parts);

typedef void part_visitor(const struct part *part, void *context);

/* packed may be NULL. Returns false if it is corrupt. */
bool parts_each(GBytes *packed, part_visitor *visit, void *context);

#endif
