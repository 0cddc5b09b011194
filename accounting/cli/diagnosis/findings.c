#include "accounting/cli/diagnosis/findings.h"

#include <stdlib.h>
#include <string.h>

#include "accounting/cli/cpus.h"
#include "accounting/cli/diagnosis/phrase.h"
#include "common/clock.h"

/* Ranks that keep their CPUs less busy than this mostly sleep, and do not hold each other up. */
#define BUSY_CPUS 0.2

#define FOR_EACH(rank, range)                                \
    for (const struct profile_rank *(rank) = (range)->first; \
         (rank) < (range)->first + (range)->count; (rank)++)

static void find_main_run(struct findings *findings, const struct profile *profile)
{
    const size_t count = profile->ranks->len;
    uint64_t heaviest = 0;

    for (size_t start = 0, end = 0; start < count; start = end) {
        const struct profile_rank *const first = profile_rank(profile, start);
        uint64_t weight = 0;
        for (; end < count && profile_rank(profile, end)->run == first->run; end++)
            weight = metric_sum(weight, profile_rank(profile, end)->window);
        if (findings->run_count++ == 0 || weight > heaviest) {
            findings->run = (struct rank_range){first, end - start};
            heaviest = weight;
        }
    }
}

bool findings_next_node(const struct rank_range *run, struct rank_range *node)
{
    const size_t start = node->first ? (size_t)(node->first - run->first) + node->count : 0;
    size_t end = start;

    if (start == run->count)
        return false;
    while (end < run->count && run->first[end].node == run->first[start].node)
        end++;
    *node = (struct rank_range){run->first + start, end - start};
    return true;
}

/* The part of the run that the rank spent outside MPI. A snapshot covers only its own time. */
static double busy_share(const struct findings *findings, const struct profile_rank *rank)
{
    return ratio(profile_useful(rank), rank->running ? rank->window : findings->run_time);
}

static void compare_ranks(struct findings *findings, bool has_efficiencies)
{
    struct symptoms *const symptoms = &findings->symptoms;
    double sum = 0;

    FOR_EACH (rank, &findings->run)
        findings->run_time = MAX(findings->run_time, rank->window);
    findings->busiest = findings->idlest = findings->run.first;
    FOR_EACH (rank, &findings->run) {
        const double busy = busy_share(findings, rank);
        if (busy > busy_share(findings, findings->busiest))
            findings->busiest = rank;
        if (busy < busy_share(findings, findings->idlest))
            findings->idlest = rank;
        sum += busy;
        symptoms->file_io = MAX(symptoms->file_io, ratio(rank->file_time, findings->run_time));
    }
    if (has_efficiencies)
        return;
    const double greatest = busy_share(findings, findings->busiest);
    symptoms->communication = 1 - greatest;
    symptoms->imbalance = greatest - sum / (double)findings->run.count;
}

/* A node with one rank cannot be told from a rank with more work. */
static void find_slow_node(struct findings *findings)
{
    const char *const node = findings->busiest->node;
    size_t count = 0;
    double least_here = 1;
    double most_elsewhere = 0;

    FOR_EACH (rank, &findings->run) {
        const double busy = busy_share(findings, rank);
        count += rank->node == node;
        if (rank->node == node)
            least_here = MIN(least_here, busy);
        else
            most_elsewhere = MAX(most_elsewhere, busy);
    }
    if (count < 2 || count == findings->run.count || least_here <= most_elsewhere)
        return;
    findings->slow_node = node;
    findings->symptoms.slow_node = least_here - most_elsewhere;
}

static unsigned count_cpus(const char *list)
{
    struct cpus cpus = {0};

    cpus_add(&cpus, list);
    return cpus_count(&cpus);
}

/* The ranks of one node that are bound to the same CPUs. */
struct crowd {
    const struct profile_rank *member;
    unsigned ranks;
    double busy_cpus;
};

static void weigh_crowd(G_GNUC_UNUSED void *list, void *value, void *context)
{
    const struct crowd *const crowd = value;
    struct findings *const findings = context;
    const unsigned cpus = count_cpus(crowd->member->cpus);
    const double loss = 1 - ratio(cpus, crowd->ranks);

    if (cpus == 0 || loss <= findings->symptoms.crowding || crowd->busy_cpus < BUSY_CPUS * cpus)
        return;
    findings->symptoms.crowding = loss;
    findings->crowded = crowd->member;
    findings->crowd_ranks = crowd->ranks;
    findings->crowd_cpus = cpus;
}

static void find_crowd(struct findings *findings, const struct rank_range *node)
{
    g_autoptr(GHashTable) crowds = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    FOR_EACH (rank, node) {
        if (!rank->cpus)
            continue;
        struct crowd *crowd = g_hash_table_lookup(crowds, rank->cpus);
        if (!crowd) {
            crowd = g_new(struct crowd, 1);
            *crowd = (struct crowd){.member = rank};
            g_hash_table_insert(crowds, (char *)rank->cpus, crowd);
        }
        crowd->ranks++;
        crowd->busy_cpus += ratio(rank->cpu_time, rank->window);
    }
    g_hash_table_foreach(crowds, weigh_crowd, findings);
}

static bool is_collective(const char *function)
{
    static const char *const stems[] = {"barrier", "bcast",   "reduce",  "scan",
                                        "gather",  "scatter", "alltoall"};

    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (strcasestr(function, stems[i]))
            return true;
    return false;
}

static void weigh_collectives(struct symptoms *symptoms, const struct profile *profile)
{
    const uint64_t *const value = profile->row.totals.metrics.value;
    uint64_t time = 0;

    for (unsigned i = 0; i < profile->calls->len; i++) {
        const Record__Call *const call = profile->calls->pdata[i];
        if (is_collective(call->function))
            time = metric_sum(time, call->time_ns / NS_PER_US);
    }
    /* With no messages, MPI_Wait and its kin can only have waited for collectives. */
    if (value[METRIC_MESSAGES] == 0 && value[METRIC_SENT_COLLECTIVE] > 0)
        time = elapsed(value[METRIC_MPIIO_TIME], value[METRIC_MPI_TIME]);
    symptoms->collectives = ratio(time, value[METRIC_WINDOW]);
    symptoms->message_rate =
        (double)US_PER_S *
        ratio(value[METRIC_MESSAGES],
              elapsed(metric_sum(time, value[METRIC_MPIIO_TIME]), value[METRIC_MPI_TIME]));
}

struct findings findings_of(const struct profile *profile)
{
    const struct totals *const totals = &profile->row.totals;
    struct findings findings = {.symptoms = symptoms_of_totals(totals)};

    find_main_run(&findings, profile);
    if (findings.run.count > 0) {
        compare_ranks(&findings,
                      totals->tally[TALLY_RUN_WEIGHT] > 0 && totals->tally[TALLY_SNAPSHOTS] == 0);
        find_slow_node(&findings);
        for (struct rank_range node = {0}; findings_next_node(&findings.run, &node);)
            find_crowd(&findings, &node);
        weigh_collectives(&findings.symptoms, profile);
    }
    findings.symptoms.measured &= findings.run.count > 0;
    findings.cause = cause_of(&findings.symptoms);
    return findings;
}

#define PERCENT(share) phrase_percent(symptoms->share).text

char *findings_evidence(const struct findings *findings, const struct profile *profile)
{
    const struct symptoms *const symptoms = &findings->symptoms;
    const struct totals *const totals = &profile->row.totals;
    const uint64_t *const value = totals->metrics.value;

    switch (findings->cause) {
    case CAUSE_START_UP:
        return g_strdup_printf(
            "MPI_Init took %s of the ranks' time, %s on average.", PERCENT(start_up),
            phrase_time(ratio(value[METRIC_INIT_TIME], totals->tally[TALLY_RANKS])).text);
    case CAUSE_SHARED_CORES:
        return g_strdup_printf("On %s, %s had to take turns on %s (%s).", findings->crowded->node,
                               phrase_count(findings->crowd_ranks, "rank").text,
                               phrase_count(findings->crowd_cpus, "CPU").text,
                               findings->crowded->cpus);
    case CAUSE_NONE:
        return g_strdup_printf("The ranks lost only %s of their time to MPI and to each other.",
                               phrase_percent(symptoms->imbalance + symptoms->communication).text);
    case CAUSE_SLOW_NODE:
        return g_strdup_printf("Every rank on %s computed for longer than any rank elsewhere, by "
                               "%s of the run or more.",
                               findings->slow_node, PERCENT(slow_node));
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
