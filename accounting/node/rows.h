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

/* Adds part's rows to the *count in an allocated array. array is the address of the pointer to it.
 * Returns false, and changes nothing, if memory runs out or the rows would be too many. */
bool rows_add(const struct row_type *type, void *array, size_t *count, const void *part,
              size_t part_count);

/* Sorts rows and adds up those with the same key, in place. Returns how many are left. */
size_t rows_sort(const struct row_type *type, void *rows, size_t count);

#endif
