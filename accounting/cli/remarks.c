#include "accounting/cli/remarks.h"

#include <inttypes.h>
#include <string.h>

#include "accounting/cli/progress.h"
#include "accounting/model/jobid.h"

#define SAY(lines, ...) g_ptr_array_add(lines, g_strdup_printf(__VA_ARGS__))

static void explain_partial(GPtrArray *lines, const char *id, const uint64_t *tally)
{
    if (tally[TALLY_RANKS_MISSING] > 0)
        SAY(lines, "%s is partial: it lacks %" PRIu64 " of %" PRIu64 " ranks", id,
            tally[TALLY_RANKS_MISSING], tally[TALLY_RANKS] + tally[TALLY_RANKS_MISSING]);
    if (tally[TALLY_RECORDS] < tally[TALLY_RECORDS_EXPECTED])
        SAY(lines, "%s is partial: it lacks %" PRIu64 " of %" PRIu64 " node records", id,
            tally[TALLY_RECORDS_EXPECTED] - tally[TALLY_RECORDS], tally[TALLY_RECORDS_EXPECTED]);
    if (tally[TALLY_REFUSED] > 0)
        SAY(lines, "%s is partial: nodes refused the counters of %" PRIu64 " of its ranks", id,
            tally[TALLY_REFUSED]);
    if (tally[TALLY_SNAPSHOTS] > 0)
        SAY(lines, "%s is partial: it has only a snapshot for %" PRIu64 " of its ranks", id,
            tally[TALLY_SNAPSHOTS]);
    else if (tally[TALLY_OPEN_RECORDS] > 0)
        SAY(lines, "%s is partial: %" PRIu64 " of its node records are only snapshots", id,
            tally[TALLY_OPEN_RECORDS]);
}

static void explain_ranks(GPtrArray *lines, const char *id, const uint64_t *tally)
{
    if (tally[TALLY_UNFINISHED] > 0)
        SAY(lines, "%s: %" PRIu64 " of its ranks did not finalize; see --ranks -o Rank,LastCall",
            id, tally[TALLY_UNFINISHED]);
    if (tally[TALLY_NOTED] > 0)
        SAY(lines, "%s was not fully counted; see --ranks -o Rank,Note%%-70", id);
    else if (tally[TALLY_RANKS] == 0)
        SAY(lines, "%s: no MPI rank was seen, so the MPI fields are blank", id);
}

GPtrArray *remarks_list(const Query__Job *job, const Query__Step *step, bool listing)
{
    GPtrArray *const lines = g_ptr_array_new_with_free_func(g_free);
    struct totals totals;
    char id[JOB_ID_SIZE];

    totals_from_message(&totals, step ? step->totals : job->totals);
    if (listing && !totals_partial(&totals))
        return lines;
    jobid_of(job, step, false, id);
    if (progress_is_running(job, step)) {
        SAY(lines, "%s is still running: its latest figures are %" PRIu64 " s old", id,
            progress_age(job, step));
        return lines;
    }
    explain_partial(lines, id, totals.tally);
    if (listing)
        return lines;
    explain_ranks(lines, id, totals.tally);
    if (!step && g_strcmp0(job->details->state, "RUNNING") == 0)
        SAY(lines, "%s was still running: only its finished steps count", id);
    return lines;
}

/* On the layers below the payload, for a table that shows them. */
static void explain_layers(struct output *output, const Query__Job *job, const Query__Step *step,
                           bool listing)
{
    const struct metrics metrics = record_get_metrics((step ? step->totals : job->totals)->metrics);
    const bool wire = output_has_field(output, "Net");
    char id[JOB_ID_SIZE];

    jobid_of(job, step, false, id);
    if (wire && metrics.value[METRIC_NET_SHARED] > 0)
        output_warn(output, "%s shared a node with another job, whose traffic is in Net* too", id);
    if (listing)
        return;
    if (wire && !metrics_has(&metrics, METRIC_NET_SENT) &&
        strcmp(output_name(output), "nodes") != 0)
        output_warn(output, "%s has no wire counters; --nodes --traffic says why", id);
    if (output_has_field(output, "Internal") && !metrics_has(&metrics, METRIC_SENT_INTERNAL))
        output_warn(output, "%s: internal traffic takes --mpi-volume=internal and Open MPI", id);
}

void remarks_make(struct output *output, const Query__Job *job, const Query__Step *step,
                  bool listing)
{
    if (!output_takes_remarks(output))
        return;
    g_autoptr(GPtrArray) lines = remarks_list(job, step, listing);
    for (unsigned i = 0; i < lines->len; i++)
        output_warn(output, "%s", (const char *)lines->pdata[i]);
    explain_layers(output, job, step, listing);
}

static void pass_on(struct output *output, const char *id, const char *what, const char *reason)
{
    g_autofree char *text = value_printable(reason);

    output_warn(output, "%s: %s not counted: %s", id, what, text);
}

void remarks_on_record(struct output *output, const Query__Job *job, const Query__Step *step,
                       const Record__Node *record)
{
    char id[JOB_ID_SIZE];

    if (!output_takes_remarks(output))
        return;
    jobid_of(job, step, false, id);
    if (record->no_internal)
        pass_on(output, id, "internal traffic was", record->no_internal);
    if (record->no_network && output_has_field(output, "Net"))
        pass_on(output, id, "a node's wire traffic was", record->no_network);
}
