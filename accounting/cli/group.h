/* The views that are made from node records. They work on a group of records at a time: those of
 * a whole job, or of one step that was asked for by itself. */
#ifndef MPIACCT_CLI_GROUP_H
#define MPIACCT_CLI_GROUP_H

#include "accounting/cli/output.h"

struct group {
    const Query__Job *job;
    const Query__Step *step; /* NULL for a whole job */
    GArray *members;         /* struct member, in the order of their steps */
};

struct member {
    const Query__Step *step;
    ProtobufCBinaryData blob;
};

static inline const struct member *member_at(const struct group *group, unsigned index)
{
    return &g_array_index(group->members, struct member, index);
}

typedef bool group_view(const struct group *group, struct output *output, struct error *error);

group_view view_ranks, view_nodes, view_runs, view_calls, view_calls_by_rank, view_sizes,
    view_sizes_by_rank, view_regions, view_regions_by_rank, view_peers, view_peers_by_node;

/* The row of the whole job or step. */
struct row group_row(const struct group *group);

/* Calls visit for each record, which is valid only during the call. Tells output what the records
 * say they lack. */
typedef void record_visitor(const Record__Node *record, void *context);
bool group_each_record(const struct group *group, struct output *output, record_visitor *visit,
                       void *context, struct error *error);

/* Calls visit for each rank and plain task in the order of --ranks, with a row that it may change.
 * The row's node, rank and run are valid only during the call. */
typedef void rank_visitor(struct row *row, void *context);
bool group_each_rank(const struct group *group, rank_visitor *visit, void *context,
                     struct error *error);

/* The same for the ranks that ran with detail. If there are others, tells output that what, such
 * as "calls", was not kept. */
bool group_each_detailed_rank(const struct group *group, struct output *output, const char *what,
                              rank_visitor *visit, void *context, struct error *error);

#endif
