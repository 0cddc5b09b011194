/* --sizes: a row for each function and size class. The slowest function comes first, and within a
 * function the smallest size. */
#include "accounting/cli/breakdown.h"
#include "accounting/cli/functions.h"

/* One function's calls. */
struct sizes {
    Record__Call total;
    GArray *classes; /* Record__Call, by size class */
};

static void destroy_sizes(void *sizes)
{
    g_array_unref(((struct sizes *)sizes)->classes);
    g_free(sizes);
}

static GHashTable *create_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_sizes);
}

static struct sizes *sizes_of(GHashTable *table, const char *function)
{
    struct sizes *sizes = g_hash_table_lookup(table, function);

    if (!sizes) {
        sizes = g_new(struct sizes, 1);
        *sizes = (struct sizes){RECORD__CALL__INIT, g_array_new(false, true, sizeof(Record__Call))};
        sizes->total.function = g_strdup(function);
        g_hash_table_insert(table, sizes->total.function, sizes);
    }
    return sizes;
}

static void add_calls(GHashTable *table, const struct lists *lists)
{
    for (size_t i = 0; i < lists->call_count; i++) {
        const Record__Call *const call = lists->calls[i];
        const uint32_t size_class = MIN(call->size_class, RECORD_SIZE_CLASSES - 1);
        struct sizes *const sizes = sizes_of(table, call->function);
        g_array_set_size(sizes->classes, MAX(sizes->classes->len, size_class + 1));

        Record__Call *const sum = &g_array_index(sizes->classes, Record__Call, size_class);
        sum->function = sizes->total.function;
        sum->size_class = size_class;
        record_fold_call(sum, call);
        record_fold_call(&sizes->total, call);
    }
}

static void write_function(struct output *output, const GArray *classes, const struct row *whole)
{
    for (unsigned i = 0; i < classes->len; i++) {
        const Record__Call *const call = &g_array_index(classes, Record__Call, i);
        if (!call->function)
            continue;
        struct row row = functions_row(call, whole);
        row.sized = true;
        output_row(output, &row);
    }
}

static void write_table(struct output *output, GHashTable *table, const struct row *whole)
{
    _Static_assert(offsetof(struct sizes, total) == 0, "functions_by_time sorts by it");
    g_autoptr(GList) functions = functions_by_time(table);

    for (const GList *item = functions; item; item = item->next)
        write_function(output, ((const struct sizes *)item->data)->classes, whole);
    if (functions && output_takes_remarks(output) && output_has_field(output, "Est"))
        output_warn(output, "EstWait and EstXfer are estimates of waiting and of transfer");
}

static const struct breakdown by_size = {"calls", create_table, add_calls, write_table};

bool view_sizes(const struct group *group, struct output *output, struct error *error)
{
    return breakdown_write(&by_size, group, output, error);
}

bool view_sizes_by_rank(const struct group *group, struct output *output, struct error *error)
{
    return breakdown_write_by_rank(&by_size, group, output, error);
}
