#include "accounting/cli/breakdown.h"

struct sum {
    const struct breakdown *breakdown;
    GHashTable *table;
    struct output *output;
};

static void add_record(const Record__Node *record, void *context)
{
    const struct sum *const sum = context;
    const struct lists lists = {record->calls, record->n_calls, record->regions, record->n_regions};

    sum->breakdown->add(sum->table, &lists);
}

bool breakdown_write(const struct breakdown *breakdown, const struct group *group,
                     struct output *output, struct error *error)
{
    g_autoptr(GHashTable) table = breakdown->create();
    const struct row whole = group_row(group);

    if (!group_each_record(group, output, add_record, &(struct sum){breakdown, table, output},
                           error))
        return false;
    breakdown->write(output, table, &whole);
    return true;
}

static void write_rank(struct row *row, void *context)
{
    const struct sum *const sum = context;
    const Record__Rank *const rank = row->rank;
    const struct lists lists = {rank->calls, rank->n_calls, rank->regions, rank->n_regions};

    g_hash_table_remove_all(sum->table);
    sum->breakdown->add(sum->table, &lists);
    sum->breakdown->write(sum->output, sum->table, row);
}

bool breakdown_write_by_rank(const struct breakdown *breakdown, const struct group *group,
                             struct output *output, struct error *error)
{
    g_autoptr(GHashTable) table = breakdown->create();
    const uint64_t rows_before = output_row_count(output);

    return group_each_detailed_rank(group, output, breakdown->what, write_rank,
                                    &(struct sum){breakdown, table, output}, error) &&
           (output_row_count(output) > rows_before ||
            breakdown_write(breakdown, group, output, error));
}
