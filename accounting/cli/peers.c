/* --peers: a row for each pair of ranks, or of nodes, where the first sent to the second. */
#include <string.h>

#include "accounting/cli/group.h"

struct address {
    uint64_t run;
    uint32_t rank;
};

/* A peer's node is NULL if no record of the group has that rank. */
struct node_pair {
    const char *from;
    const char *to;
    uint64_t sent;
    uint64_t messages;
};

struct peers {
    struct output *output;
    GHashTable *nodes; /* by struct address */
    GStringChunk *names;
    GTree *pairs; /* struct node_pair; NULL in the view by rank */
};

static unsigned hash_address(const void *key)
{
    const struct address *const address = key;

    return g_int64_hash(&address->run) * 31 + address->rank;
}

static int addresses_equal(const void *left, const void *right)
{
    const struct address *const a = left;
    const struct address *const b = right;

    return a->run == b->run && a->rank == b->rank;
}

static void place_ranks(const Record__Node *record, void *context)
{
    const struct peers *const peers = context;
    char *const node = g_string_chunk_insert_const(peers->names, record->node);

    for (size_t i = 0; i < record->n_ranks; i++) {
        const Record__Rank *const rank = record->ranks[i];
        if (!rank->has_run)
            continue;
        const struct address address = {record->runs[rank->run]->id, rank->rank};
        g_hash_table_insert(peers->nodes, g_memdup2(&address, sizeof address), node);
    }
}

static int compare_names(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : !a - !b;
}

static int compare_pairs(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct node_pair *const a = left;
    const struct node_pair *const b = right;

    return a->from != b->from ? compare_names(a->from, b->from) : compare_names(a->to, b->to);
}

static void add_pair(GTree *pairs, const struct node_pair *part)
{
    struct node_pair *sum = g_tree_lookup(pairs, part);

    if (!sum) {
        sum = g_memdup2(part, sizeof *part);
        g_tree_insert(pairs, sum, sum);
        return;
    }
    sum->sent = metric_sum(sum->sent, part->sent);
    sum->messages = metric_sum(sum->messages, part->messages);
}

static void write_pair(struct output *output, struct row *row, const struct node_pair *pair)
{
    row->node = pair->from;
    row->peer_node = pair->to;
    row->totals = (struct totals){0};
    metrics_set(&row->totals.metrics, METRIC_SENT, pair->sent);
    metrics_set(&row->totals.metrics, METRIC_MESSAGES, pair->messages);
    output_row(output, row);
}

static void take_rank(struct row *row, void *context)
{
    const struct peers *const peers = context;
    const Record__Peers *const list = row->rank->peers;
    const char *const node = g_string_chunk_insert_const(peers->names, row->node);

    for (size_t i = 0; list && i < list->n_rank; i++) {
        const struct address peer = {row->run->id, list->rank[i]};
        const struct node_pair pair = {node, g_hash_table_lookup(peers->nodes, &peer),
                                       list->sent[i], list->messages[i]};
        row->peer = peer.rank == PEER_OUTSIDE ? NULL : &list->rank[i];
        if (peers->pairs)
            add_pair(peers->pairs, &pair);
        else
            write_pair(peers->output, row, &pair);
    }
}

/* With pairs, writes those. Without, writes each rank's list as it comes. */
static bool write_peers(const struct group *group, struct output *output, GTree *pairs,
                        struct error *error)
{
    g_autoptr(GHashTable) nodes =
        g_hash_table_new_full(hash_address, addresses_equal, g_free, NULL);
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    struct peers peers = {output, nodes, names, pairs};
    struct row row = group_row(group);

    if (!group_each_record(group, output, place_ranks, &peers, error) ||
        !group_each_detailed_rank(group, output, "peers", take_rank, &peers, error))
        return false;
    for (GTreeNode *at = pairs ? g_tree_node_first(pairs) : NULL; at; at = g_tree_node_next(at))
        write_pair(output, &row, g_tree_node_value(at));
    return true;
}

bool view_peers(const struct group *group, struct output *output, struct error *error)
{
    return write_peers(group, output, NULL, error);
}

bool view_peers_by_node(const struct group *group, struct output *output, struct error *error)
{
    g_autoptr(GTree) pairs = g_tree_new_full(compare_pairs, NULL, g_free, NULL);

    return write_peers(group, output, pairs, error);
}
