#include "accounting/model/totals.h"

#include <glib.h>
#include <string.h>

#include "common/clock.h"

/* Any MPI rank outweighs a plain task, which outweighs the batch script. */
enum { SCRIPT_WEIGHT = 1, TASK_WEIGHT, RANK_WEIGHT };

const char *const tally_columns[TALLY_COUNT] = {
#define X(id, column, fold) #column,
    TALLIES(X)
#undef X
};

static const enum tally_fold tally_folds[TALLY_COUNT] = {
#define X(id, column, fold) TALLY_##fold,
    TALLIES(X)
#undef X
};

static void offer_program(struct totals *totals, uint64_t weight, const char *program,
                          const char *library)
{
    const uint64_t held = totals->tally[TALLY_PROGRAM_WEIGHT];

    /* Names break a tie, so that the order of arrival does not. */
    if (weight < held || (weight == held && strcmp(program, totals->program) >= 0))
        return;
    totals->tally[TALLY_PROGRAM_WEIGHT] = weight;
    g_strlcpy(totals->program, program, sizeof totals->program);
    g_strlcpy(totals->library, library, sizeof totals->library);
}

static void count_rank(struct totals *totals, const Record__Node *record, const Record__Rank *rank)
{
    const char *const program = record->programs[rank->program];

    totals->tally[TALLY_RANKS] += rank->has_run != 0;
    totals->tally[TALLY_SNAPSHOTS] += record_rank_is_running(rank);
    totals->tally[TALLY_UNFINISHED] += rank->unfinished && !record_rank_is_running(rank);
    totals->tally[TALLY_SAMPLED] += rank->sampled != 0;
    totals->tally[TALLY_NOTED] += rank->note && *rank->note;
    if (rank->has_run) {
        const uint64_t window = record_get_metrics(rank->values).value[METRIC_WINDOW];
        offer_program(totals, metric_sum(RANK_WEIGHT, window), program,
                      record->runs[rank->run]->library);
    } else {
        offer_program(totals, record->step_id == STEP_BATCH ? SCRIPT_WEIGHT : TASK_WEIGHT, program,
                      "");
    }
}

double totals_cpus_per_rank(const Record__Node *record)
{
    uint64_t ranks = 0;

    for (size_t i = 0; i < record->n_ranks; i++)
        ranks += record->ranks[i]->has_run != 0;
    return MAX(ratio(record->cpus, ranks), 1);
}

void totals_count_core_time(struct totals *totals, double cpus)
{
    const uint64_t *const value = totals->metrics.value;
    const double ends = (double)value[METRIC_INIT_TIME] + (double)value[METRIC_FINALIZE_TIME];

    totals->tally[TALLY_MPI_CORE_TIME] = metric_of_real(cpus * (double)value[METRIC_MPI_TIME]);
    totals->tally[TALLY_LOST_CORE_TIME] =
        metric_sum(totals->tally[TALLY_MPI_CORE_TIME], metric_of_real(cpus * ends));
}

void totals_of_record(struct totals *totals, const Record__Node *record)
{
    *totals = (struct totals){.metrics = record_get_metrics(record->totals)};
    totals->tally[TALLY_FIRST_US] = MIN(record->start_us, METRIC_MAX);
    totals->tally[TALLY_LAST_US] = MIN(record->end_us, METRIC_MAX);
    totals->tally[TALLY_RECORDS] = 1;
    totals->tally[TALLY_OPEN_RECORDS] = record->snapshot != 0;
    totals->tally[TALLY_TASKS] = record->task_count;
    totals->tally[TALLY_REFUSED] = record->refused;
    for (size_t i = 0; i < record->n_ranks; i++)
        count_rank(totals, record, record->ranks[i]);
    totals_count_core_time(totals, totals_cpus_per_rank(record));
}

void totals_of_rank(struct totals *totals, const Record__Node *record, const Record__Rank *rank)
{
    *totals = (struct totals){.metrics = record_get_metrics(rank->values)};
    count_rank(totals, record, rank);
}

struct metrics metrics_of_call(const Record__Call *call)
{
    const uint64_t us = (call->time_ns + NS_PER_US / 2) / NS_PER_US;
    struct metrics metrics = {0};

    metrics_set(&metrics, METRIC_CALLS, call->calls);
    metrics_set(&metrics, METRIC_MESSAGES, call->messages);
    metrics_set(&metrics, METRIC_MPI_TIME, us);
    metrics_set(&metrics, METRIC_MPIIO_TIME, call->file_io ? us : 0);
    metrics_set(&metrics, METRIC_SENT, call->file_io ? 0 : call->sent);
    metrics_set(&metrics, METRIC_RECEIVED, call->file_io ? 0 : call->received);
    metrics_set(&metrics, METRIC_FILE_WRITTEN, call->file_io ? call->sent : 0);
    metrics_set(&metrics, METRIC_FILE_READ, call->file_io ? call->received : 0);
    if (call->has_internal_sent) {
        metrics_set(&metrics, METRIC_SENT_INTERNAL, call->internal_sent);
        metrics_set(&metrics, METRIC_MESSAGES_INTERNAL, call->internal_messages);
    }
    return metrics;
}

bool tally_replace(enum tally_fold fold, uint64_t *total, uint64_t old, uint64_t part)
{
    const uint64_t before = *total;

    if (fold == TALLY_SUM) {
        if (part >= old) {
            *total = metric_sum(before, part - old);
            return true;
        }
        *total -= MIN(before, old - part);
        return before < METRIC_MAX;
    }
    if (fold == TALLY_MAX) {
        *total = MAX(before, part);
        return part >= old || old < before;
    }
    /* Here 0 stands for no value. */
    if (part > 0 && (before == 0 || part < before))
        *total = part;
    return old == 0 || old > *total || part == *total;
}

bool totals_replace(struct totals *total, const struct totals *old, const struct totals *part)
{
    bool exact = (old->metrics.known & ~part->metrics.known) == 0;

    total->metrics.known |= part->metrics.known;
    for (enum metric i = 0; i < METRIC_COUNT; i++)
        exact &=
            tally_replace(metric_info[i].fold == FOLD_SUM ? TALLY_SUM : TALLY_MAX,
                          &total->metrics.value[i], old->metrics.value[i], part->metrics.value[i]);
    offer_program(total, part->tally[TALLY_PROGRAM_WEIGHT], part->program, part->library);
    for (enum tally i = 0; i < TALLY_COUNT; i++)
        exact &= tally_replace(tally_folds[i], &total->tally[i], old->tally[i], part->tally[i]);
    return exact;
}

void totals_add(struct totals *total, const struct totals *part)
{
    static const struct totals nothing;

    totals_replace(total, &nothing, part);
}

bool totals_partial(const struct totals *totals)
{
    const uint64_t *const tally = totals->tally;

    return tally[TALLY_RANKS_MISSING] > 0 || tally[TALLY_REFUSED] > 0 ||
           tally[TALLY_SNAPSHOTS] > 0 || tally[TALLY_OPEN_RECORDS] > 0 ||
           tally[TALLY_RECORDS] < tally[TALLY_RECORDS_EXPECTED];
}

bool totals_cpu_time(const struct totals *totals, uint64_t *us)
{
    const struct metrics *const metrics = &totals->metrics;

    *us = metric_sum(metrics->value[METRIC_USER_CPU], metrics->value[METRIC_SYSTEM_CPU]);
    return metrics_has(metrics, METRIC_USER_CPU) && metrics_has(metrics, METRIC_SYSTEM_CPU);
}

static bool share(uint64_t part, uint64_t whole, double scale, double *result)
{
    *result = whole > 0 ? scale * (double)MIN(part, whole) / (double)whole : 0;
    return whole > 0;
}

bool totals_mpi_percent(const struct totals *totals, double *percent)
{
    const uint64_t *const value = totals->metrics.value;

    return share(value[METRIC_MPI_TIME], value[METRIC_WINDOW], 100, percent) &&
           metrics_has(&totals->metrics, METRIC_MPI_TIME);
}

bool totals_efficiency(const struct totals *totals, enum tally which, double *efficiency)
{
    return share(totals->tally[which], totals->tally[TALLY_RUN_WEIGHT], 1, efficiency);
}

void totals_to_message(struct totals *totals, Query__Totals *message, Record__Values *values)
{
    record_set_metrics(values, &totals->metrics);
    query__totals__init(message);
    message->metrics = values;
    message->n_tally = TALLY_COUNT;
    message->tally = totals->tally;
    message->program = totals->program;
    message->library = totals->library;
}

void totals_from_message(struct totals *totals, const Query__Totals *message)
{
    totals->metrics = record_get_metrics(message->metrics);
    for (size_t i = 0; i < TALLY_COUNT; i++)
        totals->tally[i] = i < message->n_tally ? MIN(message->tally[i], METRIC_MAX) : 0;
    g_strlcpy(totals->program, message->program, sizeof totals->program);
    g_strlcpy(totals->library, message->library, sizeof totals->library);
}
