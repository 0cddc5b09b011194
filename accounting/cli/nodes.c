/* --nodes: a row for each node, over all the steps of the group. */
#include <string.h>

#include "accounting/cli/group.h"
#include "accounting/store/blob.h"

static int compare_names(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strverscmp(a, b);
}

static void add_record(GTree *rows, const struct group *group, const Record__Node *record)
{
    struct row *row = g_tree_lookup(rows, record->node);
    struct totals part;

    if (!row) {
        char *const name = g_strdup(record->node);
        row = g_new(struct row, 1);
        *row = (struct row){group->job, group->step, .node = name};
        g_tree_insert(rows, name, row);
    }
    totals_of_record(&part, record);
    totals_add(&row->totals, &part);
}

bool view_nodes(const struct group *group, struct output *output, struct error *error)
{
    g_autoptr(GTree) rows = g_tree_new_full(compare_names, NULL, g_free, g_free);

    for (unsigned i = 0; i < group->members->len; i++) {
        const ProtobufCBinaryData *const blob = &member_at(group, i)->blob;
        Record__Node *record;
        if (!blob_unpack(blob->data, blob->len, &record, error))
            return false;
        add_record(rows, group, record);
        record_destroy(record);
    }
    for (GTreeNode *node = g_tree_node_first(rows); node; node = g_tree_node_next(node))
        output_row(output, g_tree_node_value(node));
    return true;
}
