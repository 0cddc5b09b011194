/* Sorted arrays in which rows with the same key are added up. */
#ifndef MPIACCT_NODE_ROWS_H
#define MPIACCT_NODE_ROWS_H

#include <stdbool.h>
#include <stddef.h>

struct row_type {
    size_t size;
    size_t max_count;
    int (*compare)(const void *a, const void *b);
    void (*fold)(void *total, const void *part);
};

/* Returns a new array with the rows of both, and sets *count to its length. Returns NULL if memory
 * runs out or the rows are too many. */
void *rows_merge(const struct row_type *type, const void *a, size_t *count, const void *b,
                 size_t b_count);

/* Sorts rows and adds up those with the same key, in place. Returns how many are left. */
size_t rows_sort(const struct row_type *type, void *rows, size_t count);

#endif
