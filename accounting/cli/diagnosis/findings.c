#include "accounting/cli/diagnosis/findings.h"

#include "accounting/cli/diagnosis/phrase.h"
#include "common/clock.h"

#define FOR_EACH(rank, range)                                \
    for (const struct profile_rank *(rank) = (range)->first; \
         (rank) && (rank) < (range)->first + (range)->count; (rank)++)

static void find_main_run(struct findings *findings, const struct profile *profile)
{
    const size_t count = profile->ranks->len;

    for (size_t start = 0, end = 0; start < count; start = end) {
        const struct profile_rank *const first = profile_rank(profile, start);
        while (end < count && profile_rank(profile, end)->run == first->run)
            end++;
        findings->run_count++;
        if (first->run == profile->examined.main_run)
            findings->run = (struct rank_range){first, end - start};
    }
}

/* The part of the run that the rank spent outside MPI. A snapshot covers only its own time. */
static double busy_share(const struct findings *findings, const struct profile_rank *rank)
{
    return ratio(profile_useful(rank), rank->running ? rank->window : findings->run_time);
}

static void compare_ranks(struct findings *findings)
{
    FOR_EACH (rank, &findings->run)
        findings->run_time = MAX(findings->run_time, rank->window);
    findings->busiest = findings->idlest = findings->run.first;
    FOR_EACH (rank, &findings->run) {
        const double busy = busy_share(findings, rank);
        if (busy > busy_share(findings, findings->busiest))
            findings->busiest = rank;
        if (busy < busy_share(findings, findings->idlest))
            findings->idlest = rank;
    }
}

struct findings findings_of(const struct profile *profile)
{
    struct findings findings = {.symptoms = profile->examined.symptoms};

    find_main_run(&findings, profile);
    compare_ranks(&findings);
    findings.cause = cause_of(&findings.symptoms);
    return findings;
}

#define PERCENT(share) phrase_percent(symptoms->share).text

char *findings_evidence(const struct findings *findings, const struct profile *profile)
{
    const struct symptoms *const symptoms = &findings->symptoms;
    const struct totals *const totals = &profile->row.totals;
    const uint64_t *const value = totals->metrics.value;
    const struct exam_result *const examined = &profile->examined;

    switch (findings->cause) {
    case CAUSE_START_UP:
        return g_strdup_printf(
            "MPI_Init took %s of the ranks' time, %s on average.", PERCENT(start_up),
            phrase_time(ratio(value[METRIC_INIT_TIME], totals->tally[TALLY_RANKS])).text);
    case CAUSE_SHARED_CORES:
        return g_strdup_printf("On %s, %s had to take turns on %s (%s).", examined->crowd_node,
                               phrase_count(examined->crowd_ranks, "rank").text,
                               phrase_count(examined->crowd_cpus, "CPU").text,
                               examined->crowd_list);
    case CAUSE_NONE:
        return g_strdup_printf("The ranks lost only %s of their time to MPI and to each other.",
                               phrase_percent(symptoms->imbalance + symptoms->communication).text);
    case CAUSE_SLOW_NODE:
        return g_strdup_printf("Every rank on %s computed for longer than any rank elsewhere, by "
                               "%s of the run or more.",
                               examined->slow_node, PERCENT(slow_node));
    case CAUSE_IMBALANCE:
        return g_strdup_printf("The ranks lost %s of their time waiting for those with more to do, "
                               "above all rank %u on %s.",
                               PERCENT(imbalance), findings->busiest->number,
                               findings->busiest->node);
    case CAUSE_FILE_IO:
        return g_strdup_printf("Files took up to %s of a rank's time, to write %s and read %s.",
                               PERCENT(file_io),
                               phrase_bytes((double)value[METRIC_FILE_WRITTEN]).text,
                               phrase_bytes((double)value[METRIC_FILE_READ]).text);
    case CAUSE_COLLECTIVES:
        return g_strdup_printf("Collectives took %s of the ranks' time, and even the busiest rank "
                               "spent %s in MPI.",
                               PERCENT(collectives), PERCENT(communication));
    case CAUSE_TINY_MESSAGES:
        return g_strdup_printf(
            "The ranks sent %s of %s on average, and spent %s of their time in MPI.",
            phrase_count(value[METRIC_MESSAGES], "message").text,
            phrase_bytes(symptoms->message_size).text, PERCENT(mpi));
    case CAUSE_POINT_TO_POINT:
        return g_strdup_printf("Even the busiest rank spent %s of its time in MPI, moving data or "
                               "waiting for a peer.",
                               PERCENT(communication));
    default:
        return g_strdup("No MPI rank was timed.");
    }
}
