#include "accounting/node/rows.h"

#include <stdlib.h>
#include <string.h>

static const void *row_at(const struct row_type *type, const void *rows, size_t i)
{
    return (const char *)rows + i * type->size;
}

/* Puts row, which is not less than any of the count in rows, at their end. */
static size_t append(const struct row_type *type, char *rows, size_t count, const void *row)
{
    char *const end = rows + count * type->size;

    if (count > 0 && type->compare(end - type->size, row) == 0) {
        type->fold(end - type->size, row);
        return count;
    }
    memmove(end, row, type->size);
    return count + 1;
}

bool rows_add(const struct row_type *type, void *array, size_t *count, const void *part,
              size_t part_count)
{
    void *rows;
    size_t length = 0;

    if (part_count == 0)
        return true;
    memcpy(&rows, array, sizeof rows);
    char *const sum = calloc(*count + part_count, type->size);
    for (size_t i = 0, k = 0; sum && (i < *count || k < part_count);) {
        const bool first =
            k == part_count ||
            (i < *count && type->compare(row_at(type, rows, i), row_at(type, part, k)) <= 0);
        length =
            append(type, sum, length, first ? row_at(type, rows, i++) : row_at(type, part, k++));
    }
    if (!sum || length > type->max_count) {
        free(sum);
        return false;
    }
    free(rows);
    memcpy(array, &sum, sizeof sum);
    *count = length;
    return true;
}

size_t rows_sort(const struct row_type *type, void *rows, size_t count)
{
    size_t length = 0;

    qsort(rows, count, type->size, type->compare);
    for (size_t i = 0; i < count; i++)
        length = append(type, rows, length, row_at(type, rows, i));
    return length;
}
