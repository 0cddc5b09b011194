/* --nodes: a row for each node, over all the steps of the group. */
#include <string.h>

#include "accounting/cli/group.h"
#include "accounting/report/cpus.h"

struct node_sum {
    struct totals totals;
    struct cpus cpus;
};

static int compare_names(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strverscmp(a, b);
}

static void add_record(const Record__Node *record, void *nodes)
{
    struct node_sum *sum = g_tree_lookup(nodes, record->node);
    struct totals part;

    if (!sum) {
        sum = g_new0(struct node_sum, 1);
        g_tree_insert(nodes, g_strdup(record->node), sum);
    }
    totals_of_record(&part, record);
    totals_add(&sum->totals, &part);
    for (size_t i = 0; i < record->n_ranks; i++)
        if (record->ranks[i]->cpus)
            cpus_add(&sum->cpus, record->ranks[i]->cpus);
}

bool view_nodes(const struct group *group, struct output *output, struct error *error)
{
    g_autoptr(GTree) nodes = g_tree_new_full(compare_names, NULL, g_free, g_free);

    if (!group_each_record(group, output, add_record, nodes, error))
        return false;
    for (GTreeNode *node = g_tree_node_first(nodes); node; node = g_tree_node_next(node)) {
        const struct node_sum *const sum = g_tree_node_value(node);
        g_autofree char *cpus = cpus_list(&sum->cpus);
        output_row(output, &(struct row){group->job, group->step, g_tree_node_key(node),
                                         .cpus = cpus, .totals = sum->totals});
    }
    return true;
}
