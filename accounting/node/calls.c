#include "accounting/node/calls.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 16384 };

int call_row_compare(const void *a, const void *b)
{
    const struct call_row *const x = a;
    const struct call_row *const y = b;
    const int order = strcmp(x->name, y->name);

    return order ? order : (int)x->call.size_class - (int)y->call.size_class;
}

bool calls_add(struct calls *total, const struct calls *part)
{
    if (part->count == 0)
        return true;
    struct calls sum = {calloc(total->count + part->count, sizeof *sum.rows), 0};
    if (!sum.rows)
        return false;

    for (size_t t = 0, p = 0; t < total->count || p < part->count; sum.count++) {
        const int order = t == total->count  ? 1
                          : p == part->count ? -1
                                             : call_row_compare(&total->rows[t], &part->rows[p]);
        sum.rows[sum.count] = order <= 0 ? total->rows[t++] : part->rows[p++];
        if (order == 0)
            record_fold_call(&sum.rows[sum.count].call, &part->rows[p++].call);
    }
    const bool fits = sum.count <= MAX_ROWS;
    free(fits ? total->rows : sum.rows);
    if (fits)
        *total = sum;
    return fits;
}

void calls_list(const struct calls *calls, Record__Call **list)
{
    for (size_t i = 0; i < calls->count; i++) {
        calls->rows[i].call.function = calls->rows[i].name;
        list[i] = &calls->rows[i].call;
    }
}

void calls_clear(struct calls *calls)
{
    free(calls->rows);
    *calls = (struct calls){0};
}
