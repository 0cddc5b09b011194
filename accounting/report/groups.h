/* Adds up sums by their shape and the values of some keys. */
#ifndef MPIACCT_REPORT_GROUPS_H
#define MPIACCT_REPORT_GROUPS_H

#include <glib.h>

#include "accounting/report/keys.h"
#include "accounting/report/sum.h"

enum { MOST_GROUPS = 250000 };

struct group_sum {
    struct sum sum;
    uint64_t shape;
    size_t size;
    char texts[]; /* the keys' values in their order, each with its NUL */
};

struct key_list {
    enum key key[KEY_COUNT];
    size_t count;
};

bool key_list_has(const struct key_list *list, enum key key);

/* Does nothing if the list has the key. */
void key_list_add(struct key_list *list, enum key key);

struct groups;

/* For one of so many tables of a report. */
struct groups *groups_create(const struct key_list *keys, unsigned tables);
void groups_destroy(struct groups *groups);

/* Adds the group if it is new, or returns NULL if there are too many. */
struct sum *groups_find(struct groups *groups, const struct labels *labels, uint64_t shape);

/* Each struct group_sum, in no order. The list points into groups. */
GList *groups_list(const struct groups *groups);

#endif
