/* --calls: a row for each MPI function, the slowest first. */
#include "accounting/cli/functions.h"
#include "accounting/cli/group.h"
#include "accounting/cli/jobid.h"
#include "accounting/store/blob.h"
#include "common/clock.h"

/* whole is what the function is a part of: its time is the base of MPIPct. */
static void describe(struct totals *totals, const Record__Call *call, const struct metrics *whole)
{
    const uint64_t us = (call->time_ns + NS_PER_US / 2) / NS_PER_US;
    struct metrics *const metrics = &totals->metrics;

    *totals = (struct totals){.tally[TALLY_SAMPLED] = call->sampled != 0};
    if (metrics_has(whole, METRIC_WINDOW))
        metrics_set(metrics, METRIC_WINDOW, whole->value[METRIC_WINDOW]);
    metrics_set(metrics, METRIC_CALLS, call->calls);
    metrics_set(metrics, METRIC_MESSAGES, call->messages);
    metrics_set(metrics, METRIC_MPI_TIME, us);
    metrics_set(metrics, METRIC_MPIIO_TIME, call->file_io ? us : 0);
    metrics_set(metrics, METRIC_SENT, call->file_io ? 0 : call->sent);
    metrics_set(metrics, METRIC_RECEIVED, call->file_io ? 0 : call->received);
    metrics_set(metrics, METRIC_FILE_WRITTEN, call->file_io ? call->sent : 0);
    metrics_set(metrics, METRIC_FILE_READ, call->file_io ? call->received : 0);
}

static void write_functions(struct output *output, GHashTable *functions, const struct row *whole)
{
    g_autoptr(GList) calls = functions_by_time(functions);
    struct row row = *whole;

    for (const GList *item = calls; item; item = item->next) {
        const Record__Call *const call = item->data;
        row.function = call->function;
        describe(&row.totals, call, &whole->totals.metrics);
        output_row(output, &row);
    }
}

bool view_calls(const struct group *group, struct output *output, struct error *error)
{
    g_autoptr(GHashTable) functions = functions_create();
    struct row whole = {.job = group->job, .step = group->step};

    for (unsigned i = 0; i < group->members->len; i++) {
        const ProtobufCBinaryData *const blob = &member_at(group, i)->blob;
        Record__Node *record;
        if (!blob_unpack(blob->data, blob->len, &record, error))
            return false;
        functions_add(functions, record->calls, record->n_calls);
        record_destroy(record);
    }
    totals_from_message(&whole.totals, group->step ? group->step->totals : group->job->totals);
    write_functions(output, functions, &whole);
    return true;
}

struct by_rank {
    struct output *output;
    uint64_t without_table; /* ranks that made calls */
};

static void write_rank(struct row *row, void *context)
{
    struct by_rank *const view = context;
    g_autoptr(GHashTable) functions = functions_create();

    functions_add(functions, row->rank->calls, row->rank->n_calls);
    write_functions(view->output, functions, row);
    view->without_table += row->rank->n_calls == 0 && row->totals.metrics.value[METRIC_CALLS] > 0;
}

bool view_calls_by_rank(const struct group *group, struct output *output, struct error *error)
{
    const uint64_t rows_before = output_row_count(output);
    struct by_rank view = {.output = output};
    char id[JOB_ID_SIZE];

    if (!group_each_rank(group, write_rank, &view, error))
        return false;
    jobid_of(group->job, group->step, false, id);
    if (view.without_table > 0)
        output_warn(output, "%s has ranks whose calls were not kept: use --mpi-volume=detail", id);
    return output_row_count(output) > rows_before || view_calls(group, output, error);
}
