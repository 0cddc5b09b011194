#include "accounting/cli/functions.h"

#include <string.h>

GHashTable *functions_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void functions_add(GHashTable *functions, Record__Call *const *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Record__Call *total = g_hash_table_lookup(functions, calls[i]->function);
        if (!total) {
            total = g_new(Record__Call, 1);
            record__call__init(total);
            total->function = g_strdup(calls[i]->function);
            g_hash_table_insert(functions, total->function, total);
        }
        record_fold_call(total, calls[i]);
    }
}

static int compare_calls(const void *left, const void *right)
{
    const Record__Call *const a = left;
    const Record__Call *const b = right;

    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns ? -1 : 1;
    return strcmp(a->function, b->function);
}

GList *functions_by_time(GHashTable *functions)
{
    return g_list_sort(g_hash_table_get_values(functions), compare_calls);
}

struct row functions_row(const Record__Call *call, const struct row *whole)
{
    const struct metrics *const all = &whole->totals.metrics;
    struct row row = *whole;

    row.call = call;
    row.totals = (struct totals){metrics_of_call(call), .tally[TALLY_SAMPLED] = call->sampled != 0};
    if (metrics_has(all, METRIC_WINDOW))
        metrics_set(&row.totals.metrics, METRIC_WINDOW, all->value[METRIC_WINDOW]);
    return row;
}
