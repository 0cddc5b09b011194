/* --calls: a row for each MPI function, the slowest first. */
#include "accounting/cli/breakdown.h"
#include "accounting/cli/functions.h"

static void add_calls(GHashTable *functions, const struct lists *lists)
{
    functions_add(functions, lists->calls, lists->call_count);
}

static void write_functions(struct output *output, GHashTable *functions, const struct row *whole)
{
    g_autoptr(GList) sorted = functions_by_time(functions);

    for (const GList *item = sorted; item; item = item->next) {
        const struct row row = functions_row(item->data, whole);
        output_row(output, &row);
    }
}

static const struct breakdown calls = {"calls", functions_create, add_calls, write_functions};

bool view_calls(const struct group *group, struct output *output, struct error *error)
{
    return breakdown_write(&calls, group, output, error);
}

bool view_calls_by_rank(const struct group *group, struct output *output, struct error *error)
{
    return breakdown_write_by_rank(&calls, group, output, error);
}
