#include "accounting/cli/remarks.h"

#include <inttypes.h>

#include "accounting/cli/jobid.h"

static void explain_partial(struct output *output, const char *id, const uint64_t *tally)
{
    if (tally[TALLY_RANKS_MISSING] > 0)
        output_warn(output, "%s is partial: it lacks %" PRIu64 " of %" PRIu64 " ranks", id,
                    tally[TALLY_RANKS_MISSING], tally[TALLY_RANKS] + tally[TALLY_RANKS_MISSING]);
    if (tally[TALLY_RECORDS] < tally[TALLY_RECORDS_EXPECTED])
        output_warn(output, "%s is partial: it lacks %" PRIu64 " of %" PRIu64 " node records", id,
                    tally[TALLY_RECORDS_EXPECTED] - tally[TALLY_RECORDS],
                    tally[TALLY_RECORDS_EXPECTED]);
    if (tally[TALLY_REFUSED] > 0)
        output_warn(output, "%s is partial: nodes refused the counters of %" PRIu64 " of its ranks",
                    id, tally[TALLY_REFUSED]);
    if (tally[TALLY_SNAPSHOTS] > 0)
        output_warn(output, "%s is partial: it has only a snapshot for %" PRIu64 " of its ranks",
                    id, tally[TALLY_SNAPSHOTS]);
}

static void explain_ranks(struct output *output, const char *id, const uint64_t *tally)
{
    if (tally[TALLY_UNFINISHED] > 0)
        output_warn(output,
                    "%s: %" PRIu64 " of its ranks did not finalize; see --ranks -o Rank,LastCall",
                    id, tally[TALLY_UNFINISHED]);
    if (tally[TALLY_NOTED] > 0)
        output_warn(output, "%s was not fully counted; see --ranks -o Rank,Note%%-70", id);
    else if (tally[TALLY_RANKS] == 0)
        output_warn(output, "%s: no MPI rank was seen, so the MPI fields are blank", id);
}

void remarks_make(struct output *output, const Query__Job *job, const Query__Step *step,
                  bool listing)
{
    struct totals totals;
    char id[JOB_ID_SIZE];

    if (!output_takes_remarks(output))
        return;
    totals_from_message(&totals, step ? step->totals : job->totals);
    if (listing && !totals_partial(&totals))
        return;
    jobid_of(job, step, false, id);
    explain_partial(output, id, totals.tally);
    if (listing)
        return;
    explain_ranks(output, id, totals.tally);
    if (!step && g_strcmp0(job->details->state, "RUNNING") == 0)
        output_warn(output, "%s was still running: only its finished steps count", id);
}
