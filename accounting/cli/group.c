#include "accounting/cli/group.h"

#include "accounting/cli/remarks.h"
#include "accounting/model/jobid.h"
#include "accounting/store/blob.h"

bool group_each_record(const struct group *group, struct output *output, record_visitor *visit,
                       void *context, struct error *error)
{
    for (unsigned i = 0; i < group->members->len; i++) {
        const ProtobufCBinaryData *const blob = &member_at(group, i)->blob;
        Record__Node *record;
        if (!blob_unpack(blob->data, blob->len, &record, error))
            return false;
        remarks_on_record(output, group->job, group->step, record);
        visit(record, context);
        record_destroy(record);
    }
    return true;
}

struct row group_row(const struct group *group)
{
    struct row row = {.job = group->job, .step = group->step};

    totals_from_message(&row.totals, group->step ? group->step->totals : group->job->totals);
    return row;
}

struct detailed {
    rank_visitor *visit;
    void *context;
    bool lacking;
};

static void visit_detailed(struct row *row, void *context)
{
    struct detailed *const walk = context;

    if (row->rank->n_calls == 0 && row->totals.metrics.value[METRIC_CALLS] > 0)
        walk->lacking = true;
    else if (row->run)
        walk->visit(row, walk->context);
}

bool group_each_detailed_rank(const struct group *group, struct output *output, const char *what,
                              rank_visitor *visit, void *context, struct error *error)
{
    struct detailed walk = {visit, context, false};
    char id[JOB_ID_SIZE];

    if (!group_each_rank(group, visit_detailed, &walk, error))
        return false;
    jobid_of(group->job, group->step, false, id);
    if (walk.lacking)
        output_warn(output, "%s has ranks whose %s were not kept: use --mpi-volume=detail", id,
                    what);
    return true;
}
