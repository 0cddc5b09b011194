#include "accounting/node/calls.h"

#include <stdlib.h>
#include <string.h>

#include "accounting/node/rows.h"

enum { MAX_ROWS = 16384 };

int call_row_compare(const void *a, const void *b)
{
    const struct call_row *const x = a;
    const struct call_row *const y = b;
    const int order = strcmp(x->name, y->name);

    return order ? order : (int)x->call.size_class - (int)y->call.size_class;
}

static void fold(void *total, const void *part)
{
    record_fold_call(&((struct call_row *)total)->call, &((const struct call_row *)part)->call);
}

bool calls_add(struct calls *total, const struct calls *part)
{
    static const struct row_type type = {sizeof *total->rows, MAX_ROWS, call_row_compare, fold};
    return rows_add(&type, &total->rows, &total->count, part->rows, part->count);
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
