#include "accounting/cli/progress.h"

#include "common/clock.h"

/* Where Slurm has said nothing, a step without a snapshot for this long has died with its node. */
enum { LONGEST_SILENCE_S = S_PER_HOUR };

static uint64_t tally_of(const Query__Job *job, const Query__Step *step, enum tally which)
{
    const Query__Totals *const totals = step ? step->totals : job->totals;

    return which < totals->n_tally ? totals->tally[which] : 0;
}

bool progress_is_open(const Query__Job *job, const Query__Step *step)
{
    return tally_of(job, step, TALLY_OPEN_RECORDS) > 0;
}

bool progress_is_running(const Query__Job *job, const Query__Step *step)
{
    return progress_is_open(job, step) && !job->details->has_end_time &&
           !(step && step->details->has_end_time) &&
           (job->details->state || progress_age(job, step) < LONGEST_SILENCE_S);
}

uint64_t progress_age(const Query__Job *job, const Query__Step *step)
{
    return elapsed(tally_of(job, step, TALLY_LAST_US), wall_us()) / US_PER_S;
}
