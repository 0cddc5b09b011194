#include "accounting/cli/diagnosis/facts.h"

#include "accounting/cli/remarks.h"
#include "common/clock.h"

#define US_PER_HOUR (S_PER_HOUR * US_PER_S)

#define ADD(facts, label, ...) \
    g_array_append_vals(facts, &(struct fact){label, g_strdup_printf(__VA_ARGS__)}, 1)

const char *const call_headings[CALL_COLUMNS] = {"Function", "Share", "Time", "Calls", "Bytes"};

static const char *sample_mark(bool sampled)
{
    return sampled ? "~" : "";
}

static void add_identity(GArray *facts, const struct profile *profile)
{
    static const struct {
        const char *label;
        const char *field;
    } rows[] = {{"Name", "JobName"},    {"User", "User"},       {"State", "State"},
                {"Elapsed", "Elapsed"}, {"Program", "Program"}, {"MPI library", "MPILibrary"}};

    ADD(facts, profile->row.step ? "Step" : "Job", "%s", profile->id);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *const text = profile_field(profile, rows[i].field);
        if (*text)
            ADD(facts, rows[i].label, "%s", text);
    }
}

static void add_time(GArray *facts, const struct profile *profile, const struct findings *findings)
{
    const struct totals *const totals = &profile->row.totals;
    const uint64_t *const value = totals->metrics.value;
    const uint64_t ranks = totals->tally[TALLY_RANKS];
    const uint64_t core_time = totals->tally[TALLY_MPI_CORE_TIME];
    const char *const mark = sample_mark(totals->tally[TALLY_SAMPLED] > 0);

    ADD(facts, "Ranks", "%s on %s", phrase_number(ranks).text,
        phrase_count(profile->node_count, "node").text);
    ADD(facts, "Time in MPI", "%s%s of the ranks' time (%s of %s for the average rank)", mark,
        phrase_percent(findings->symptoms.mpi).text,
        phrase_time(ratio(value[METRIC_MPI_TIME], ranks)).text,
        phrase_time(ratio(value[METRIC_WINDOW], ranks)).text);
    if (core_time >= US_PER_HOUR / 100)
        ADD(facts, "Core-hours in MPI", "%s%.2f", mark, ratio(core_time, US_PER_HOUR));
    else
        ADD(facts, "Core-hours in MPI", "less than 0.01");
    if (metrics_has(&totals->metrics, METRIC_INIT_TIME))
        ADD(facts, "Start-up", "%s in MPI_Init for the average rank",
            phrase_time(ratio(value[METRIC_INIT_TIME], ranks)).text);
}

struct phrase facts_efficiency(const struct totals *totals, enum tally which)
{
    double efficiency;

    return totals_efficiency(totals, which, &efficiency) ? phrase_ratio(efficiency)
                                                         : (struct phrase){""};
}

static void add_efficiencies(GArray *facts, const struct totals *totals)
{
    static const struct {
        enum tally tally;
        const char *label;
        const char *meaning;
    } rows[] = {
        {TALLY_LOAD_BALANCE, "Load balance", "the average rank's work over the busiest's"},
        {TALLY_COMM_EFF, "Communication efficiency", "the busiest rank's time outside MPI"},
        {TALLY_PARALLEL_EFF, "Parallel efficiency", "both together; below 0.80 is worth a look"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const struct phrase efficiency = facts_efficiency(totals, rows[i].tally);
        if (*efficiency.text)
            ADD(facts, rows[i].label, "%s (%s)", efficiency.text, rows[i].meaning);
    }
}

static void add_bytes(GArray *facts, const uint64_t *value)
{
    ADD(facts, "Sent", "%s in %s, and %s in collectives",
        phrase_bytes((double)elapsed(value[METRIC_SENT_COLLECTIVE], value[METRIC_SENT])).text,
        phrase_count(value[METRIC_MESSAGES], "message").text,
        phrase_bytes((double)value[METRIC_SENT_COLLECTIVE]).text);
    if (value[METRIC_MPIIO_TIME] > 0)
        ADD(facts, "MPI-IO", "%s written and %s read, in %s of the ranks' time",
            phrase_bytes((double)value[METRIC_FILE_WRITTEN]).text,
            phrase_bytes((double)value[METRIC_FILE_READ]).text,
            phrase_percent(ratio(value[METRIC_MPIIO_TIME], value[METRIC_WINDOW])).text);
}

static void add_rank(GArray *facts, const char *label, const struct profile_rank *rank)
{
    ADD(facts, label, "%u on %s, with %s outside MPI and %s in it", rank->number, rank->node,
        phrase_time((double)profile_useful(rank)).text, phrase_time((double)rank->mpi_time).text);
}

static void clear_fact(void *fact)
{
    g_free(((struct fact *)fact)->text);
}

GArray *facts_list(const struct profile *profile, const struct findings *findings)
{
    GArray *const facts = g_array_new(false, false, sizeof(struct fact));
    const struct totals *const totals = &profile->row.totals;
    uint64_t cpu_time;

    g_array_set_clear_func(facts, clear_fact);
    add_identity(facts, profile);
    if (totals_cpu_time(totals, &cpu_time))
        ADD(facts, "CPU time", "%s%s", phrase_time((double)cpu_time).text,
            findings->symptoms.measured ? ", with any spinning inside MPI" : "");
    if (!findings->symptoms.measured)
        return facts;
    add_time(facts, profile, findings);
    add_efficiencies(facts, totals);
    add_bytes(facts, totals->metrics.value);
    if (findings->run.count > 1) {
        add_rank(facts, "Busiest rank", findings->busiest);
        add_rank(facts, "Idlest rank", findings->idlest);
    }
    return facts;
}

GPtrArray *facts_caveats(const struct profile *profile, const struct findings *findings, bool marks)
{
    GPtrArray *const lines = remarks_list(profile->row.job, profile->row.step, false);

    if (findings->run_count > 1)
        g_ptr_array_add(lines, g_strdup_printf("%s has %s of MPI: single ranks and nodes are those "
                                               "of the one with the most rank time",
                                               profile->id,
                                               phrase_count(findings->run_count, "run").text));
    if (profile->gpus)
        g_ptr_array_add(
            lines, g_strdup_printf("%s had GPUs: traffic that bypasses MPI, such as "
                                   "NCCL's, is not counted, and waiting for a GPU counts as work",
                                   profile->id));
    if (marks && profile->row.totals.tally[TALLY_SAMPLED] > 0)
        g_ptr_array_add(lines,
                        g_strdup("~ rests on a sample; --mpi-volume=detail times every call"));
    return lines;
}

struct call_cells facts_of_call(const struct profile *profile, unsigned index)
{
    const Record__Call *const call = profile->calls->pdata[index];
    const double time = ratio(call->time_ns, NS_PER_US);
    const double share =
        ratio(call->time_ns / NS_PER_US, profile->row.totals.metrics.value[METRIC_WINDOW]);
    struct call_cells cells = {
        .cell = {[2] = phrase_time(time),
                 phrase_number(call->calls),
                 phrase_bytes((double)MAX(call->sent, call->received))},
        .share = share,
    };

    /* Real names are short and ASCII, but a cut must not leave half a character. */
    g_utf8_strncpy(cells.cell[0].text, call->function,
                   g_str_is_ascii(call->function) ? sizeof cells.cell->text - 1
                                                  : sizeof cells.cell->text / 5);
    g_snprintf(cells.cell[1].text, sizeof cells.cell->text, "%s%s", sample_mark(call->sampled),
               phrase_percent(share).text);
    return cells;
}
