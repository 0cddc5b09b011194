#include "accounting/report/exam.h"

#include <glib.h>
#include <string.h>

#include "accounting/report/cpus.h"
#include "common/clock.h"

/* Ranks that keep their CPUs less busy than this mostly sleep, and do not hold each other up. */
#define BUSY_CPUS 0.2

/* A node is clearly the last if it outlasts all others by this share of the run. */
#define CLEAR_LEAD 0.05

/* Of the ranks' time outside MPI. */
struct spread {
    uint64_t count;
    double least;
    double most;
    double sum;
};

/* A node's part in a run. */
struct side {
    const char *node;
    bool has_rank_zero;
    double cpus;
    struct spread finished; /* in microseconds */
    struct spread shares;   /* of the run. A snapshot covers only its own time */
};

struct open_run {
    uint64_t id;
    uint64_t missing;
    uint64_t weight;
    uint64_t time; /* its longest window */
    uint64_t file_time;
    bool running;
    GHashTable *sides; /* by node */
    struct exam_result result;
};

struct exam {
    exam_visitor *visit;
    void *context;
    GHashTable *runs; /* those that still lack ranks, by id */
    GStringChunk *texts;
    uint64_t collective_time;
    uint64_t main_weight;
    struct exam_result main;
};

/* The ranks of one run and node that are bound to the same CPUs. */
struct crowd {
    unsigned ranks;
    double busy_cpus;
};

static void run_destroy(void *run)
{
    g_hash_table_unref(((struct open_run *)run)->sides);
    g_free(run);
}

struct exam *exam_create(exam_visitor *visit, void *context)
{
    struct exam *const exam = g_new(struct exam, 1);

    *exam = (struct exam){visit, context,
                          g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, run_destroy),
                          .texts = g_string_chunk_new(1024)};
    return exam;
}

void exam_destroy(struct exam *exam)
{
    g_hash_table_unref(exam->runs);
    g_string_chunk_free(exam->texts);
    g_free(exam);
}

static void spread_add(struct spread *spread, const struct spread *part, double scale)
{
    if (part->count == 0)
        return;
    spread->least = MIN(spread->count > 0 ? spread->least : G_MAXDOUBLE, part->least * scale);
    spread->most = MAX(spread->most, part->most * scale);
    spread->sum += part->sum * scale;
    spread->count += part->count;
}

static struct open_run *run_of(struct exam *exam, const Record__Run *told)
{
    struct open_run *run = g_hash_table_lookup(exam->runs, &told->id);

    if (!run) {
        run = g_new(struct open_run, 1);
        *run = (struct open_run){told->id, told->size,
                                 .sides = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        g_hash_table_insert(exam->runs, &run->id, run);
    }
    return run;
}

static struct side *side_of(struct open_run *run, const char *node)
{
    struct side *side = g_hash_table_lookup(run->sides, node);

    if (!side) {
        side = g_new0(struct side, 1);
        side->node = node;
        g_hash_table_insert(run->sides, (char *)node, side);
    }
    return side;
}

static void add_rank(struct open_run *run, struct side *side, const Record__Rank *rank,
                     const uint64_t *value)
{
    const uint64_t window = value[METRIC_WINDOW];
    const uint64_t useful = elapsed(value[METRIC_MPI_TIME], window);
    const bool running = record_rank_is_running(rank);
    const double busy = running ? ratio(useful, window) : (double)useful;

    run->missing -= run->missing > 0;
    run->weight = metric_sum(run->weight, window);
    run->time = MAX(run->time, window);
    run->file_time = MAX(run->file_time, MIN(value[METRIC_MPIIO_TIME], value[METRIC_MPI_TIME]));
    run->running |= running;
    side->has_rank_zero |= rank->rank == 0;
    spread_add(running ? &side->shares : &side->finished, &(struct spread){1, busy, busy, busy}, 1);
}

static unsigned hash_binding(const void *rank)
{
    return g_str_hash(((const Record__Rank *)rank)->cpus) + ((const Record__Rank *)rank)->run;
}

static int same_binding(const void *left, const void *right)
{
    const Record__Rank *const a = left;
    const Record__Rank *const b = right;

    return a->run == b->run && strcmp(a->cpus, b->cpus) == 0;
}

static void join_crowd(GHashTable *crowds, const Record__Rank *rank, const uint64_t *value)
{
    struct crowd *crowd = g_hash_table_lookup(crowds, rank);

    if (!crowd) {
        crowd = g_new0(struct crowd, 1);
        g_hash_table_insert(crowds, (void *)rank, crowd);
    }
    crowd->ranks++;
    crowd->busy_cpus +=
        ratio(metric_sum(value[METRIC_USER_CPU], value[METRIC_SYSTEM_CPU]), value[METRIC_WINDOW]);
}

static void weigh_crowd(struct exam *exam, struct exam_result *result, const char *node,
                        const char *list, const struct crowd *crowd)
{
    struct cpus bound = {0};

    cpus_add(&bound, list);
    const unsigned cpus = cpus_count(&bound);
    const double loss = 1 - ratio(cpus, crowd->ranks);
    if (cpus == 0 || loss <= result->symptoms.crowding || crowd->busy_cpus < BUSY_CPUS * cpus)
        return;
    result->symptoms.crowding = loss;
    result->crowd_node = node;
    result->crowd_list = g_string_chunk_insert_const(exam->texts, list);
    result->crowd_ranks = crowd->ranks;
    result->crowd_cpus = cpus;
}

/* What a run's nodes come to, side by side. */
struct race {
    struct spread all;
    double cpus;
    const struct side *last;
    double lead; /* of all the last one's ranks over any other */
};

static struct race compare_sides(const struct open_run *run, const GList *sides)
{
    struct race race = {0};
    double most_elsewhere = 0;

    for (const GList *item = sides; item; item = item->next) {
        struct side *const side = item->data;
        spread_add(&side->shares, &side->finished, ratio(1, run->time));
        if (!race.last || side->shares.most > race.all.most)
            race.last = side;
        most_elsewhere = MAX(most_elsewhere, MIN(side->shares.most, race.all.most));
        spread_add(&race.all, &side->shares, 1);
        race.cpus += side->cpus;
    }
    if (sides && sides->next)
        race.lead = MAX(race.last->shares.least - most_elsewhere, 0);
    return race;
}

/* Rank 0 often has more to do, so alone it says nothing of its node. */
static void blame(const struct exam *exam, const struct open_run *run, const GList *sides,
                  const struct race *race)
{
    const struct side *const last = race->last;
    const bool clear = race->lead >= CLEAR_LEAD && (last->shares.count > 1 || !last->has_rank_zero);
    const uint64_t waited =
        metric_of_real(race->lead * (double)run->time * (race->cpus - last->cpus));

    for (const GList *item = sides; item; item = item->next)
        exam->visit(((const struct side *)item->data)->node,
                    clear && item->data == last ? waited : 0, exam->context);
}

static int close_run(G_GNUC_UNUSED void *id, void *value, void *context)
{
    struct open_run *const run = value;
    struct exam *const exam = context;
    struct symptoms *const symptoms = &run->result.symptoms;
    g_autoptr(GList) sides = g_hash_table_get_values(run->sides);
    const struct race race = compare_sides(run, sides);

    if (exam->visit && sides->next && run->missing == 0 && !run->running)
        blame(exam, run, sides, &race);
    symptoms->measured = true;
    symptoms->file_io = ratio(run->file_time, run->time);
    symptoms->communication = 1 - race.all.most;
    symptoms->imbalance = race.all.most - race.all.sum / (double)race.all.count;
    /* In one job, a node with one rank cannot be told from a rank with more work. */
    if (race.last && race.lead > 0 && race.last->shares.count > 1) {
        symptoms->slow_node = race.lead;
        run->result.slow_node = race.last->node;
    }
    run->result.main_run = run->id;
    if (!exam->main.symptoms.measured || run->weight > exam->main_weight ||
        (run->weight == exam->main_weight && run->id < exam->main.main_run)) {
        exam->main = run->result;
        exam->main_weight = run->weight;
    }
    return true;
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

static void add_ranks(struct exam *exam, const Record__Node *record)
{
    const char *const node = g_string_chunk_insert_const(exam->texts, record->node);
    const double cpus = totals_cpus_per_rank(record);
    g_autoptr(GHashTable) crowds = g_hash_table_new_full(hash_binding, same_binding, NULL, g_free);

    for (size_t i = 0; i < record->n_ranks; i++) {
        const Record__Rank *const rank = record->ranks[i];
        const struct metrics metrics = record_get_metrics(rank->values);
        if (!rank->has_run || !metrics_has(&metrics, METRIC_MPI_TIME))
            continue;
        struct open_run *const run = run_of(exam, record->runs[rank->run]);
        struct side *const side = side_of(run, node);
        side->cpus += cpus;
        add_rank(run, side, rank, metrics.value);
        if (rank->cpus)
            join_crowd(crowds, rank, metrics.value);
    }
    GHashTableIter each;
    void *member;
    void *crowd;
    for (g_hash_table_iter_init(&each, crowds); g_hash_table_iter_next(&each, &member, &crowd);) {
        const Record__Rank *const rank = member;
        if (((const struct crowd *)crowd)->ranks > 1)
            weigh_crowd(exam, &run_of(exam, record->runs[rank->run])->result, node, rank->cpus,
                        crowd);
    }
}

void exam_add(struct exam *exam, const Record__Node *record)
{
    add_ranks(exam, record);
    for (size_t i = 0; i < record->n_runs; i++) {
        struct open_run *const run = g_hash_table_lookup(exam->runs, &record->runs[i]->id);
        if (run && run->missing == 0 && close_run(NULL, run, exam))
            g_hash_table_remove(exam->runs, &record->runs[i]->id);
    }
    for (size_t i = 0; i < record->n_calls; i++)
        if (is_collective(record->calls[i]->function))
            exam->collective_time =
                metric_sum(exam->collective_time, record->calls[i]->time_ns / NS_PER_US);
}

static void weigh_collectives(struct symptoms *symptoms, const uint64_t *value, uint64_t time)
{
    /* With no messages, MPI_Wait and its kin can only have waited for collectives. */
    if (value[METRIC_MESSAGES] == 0 && value[METRIC_SENT_COLLECTIVE] > 0)
        time = elapsed(value[METRIC_MPIIO_TIME], value[METRIC_MPI_TIME]);
    symptoms->collectives = ratio(time, value[METRIC_WINDOW]);
    symptoms->message_rate =
        (double)US_PER_S *
        ratio(value[METRIC_MESSAGES],
              elapsed(metric_sum(time, value[METRIC_MPIIO_TIME]), value[METRIC_MPI_TIME]));
}

struct exam_result exam_finish(struct exam *exam, const struct totals *totals)
{
    struct symptoms symptoms = symptoms_of_totals(totals);

    g_hash_table_foreach_remove(exam->runs, close_run, exam);
    struct exam_result result = exam->main;
    symptoms.measured &= result.symptoms.measured;
    symptoms.file_io = MAX(symptoms.file_io, result.symptoms.file_io);
    symptoms.slow_node = result.symptoms.slow_node;
    symptoms.crowding = result.symptoms.crowding;
    /* The efficiencies leave out ranks that are still running. */
    if (totals->tally[TALLY_RUN_WEIGHT] == 0 || totals->tally[TALLY_SNAPSHOTS] > 0) {
        symptoms.communication = result.symptoms.communication;
        symptoms.imbalance = result.symptoms.imbalance;
    }
    weigh_collectives(&symptoms, totals->metrics.value, exam->collective_time);
    result.symptoms = symptoms;
    return result;
}
