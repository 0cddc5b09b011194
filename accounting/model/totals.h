/* What the records of a node, step or job add up to. */
#ifndef MPIACCT_MODEL_TOTALS_H
#define MPIACCT_MODEL_TOTALS_H

#include "accounting/model/query.pb-c.h"
#include "common/record.h"

enum tally_fold { TALLY_SUM, TALLY_MAX, TALLY_MIN };

/* X(identifier, column, how parts combine): the bookkeeping beside the metrics. A row's position
 * is its place in answers to queries, so add rows at the end. Times are microseconds. */
#define TALLIES(X)                                                                           \
    X(FIRST_US, first_us, MIN) /* by the nodes' clocks */                                    \
    X(LAST_US, last_us, MAX)                                                                 \
    X(STEPS, steps, SUM)                                                                     \
    X(RECORDS, records, SUM)                                                                 \
    X(RECORDS_EXPECTED, records_expected, SUM)                                               \
    X(TASKS, tasks, SUM)                                                                     \
    X(RANKS, ranks, SUM)                                                                     \
    X(RANKS_MISSING, ranks_missing, SUM)                                                     \
    X(REFUSED, refused, SUM)                                                                 \
    X(SNAPSHOTS, snapshots, SUM) /* this and the next three count ranks */                   \
    X(UNFINISHED, unfinished, SUM)                                                           \
    X(SAMPLED, sampled, SUM)                                                                 \
    X(NOTED, noted, SUM)                                                                     \
    X(MPI_CORE_TIME, mpi_core_time, SUM)                                                     \
    X(RUN_WEIGHT, run_weight, SUM) /* the runs' rank time, and each efficiency times that */ \
    X(LOAD_BALANCE, weighted_load_balance, SUM)                                              \
    X(COMM_EFF, weighted_comm_eff, SUM)                                                      \
    X(PARALLEL_EFF, weighted_parallel_eff, SUM)                                              \
    X(PROGRAM_WEIGHT, program_weight, MAX) /* the heaviest part names program and library */ \
    X(OPEN_RECORDS, open_records, SUM)     /* those that are snapshots */                    \
    X(LOST_CORE_TIME, lost_core_time, SUM) /* MPI_CORE_TIME, with MPI_Init and MPI_Finalize */

enum tally {
#define X(id, ...) TALLY_##id,
    TALLIES(X)
#undef X
        TALLY_COUNT
};

enum { TOTALS_NAME_SIZE = 256 };

/* All zero is the total of nothing. */
struct totals {
    struct metrics metrics;
    uint64_t tally[TALLY_COUNT];
    char program[TOTALS_NAME_SIZE];
    char library[TOTALS_NAME_SIZE];
};

/* part over whole, or 0 if there is no whole. */
static inline double ratio(uint64_t part, uint64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

extern const char *const tally_columns[TALLY_COUNT];

/* Leaves out what takes other nodes to know: steps, what is missing, and the efficiencies. */
void totals_of_record(struct totals *totals, const Record__Node *record);
void totals_of_rank(struct totals *totals, const Record__Node *record, const Record__Rank *rank);
struct metrics metrics_of_call(const Record__Call *call);

/* A node's ranks share the step's CPUs there evenly, and each has at least one. */
double totals_cpus_per_rank(const Record__Node *record);

/* Sets the two tallies of core time, for ranks that have so many CPUs each. */
void totals_count_core_time(struct totals *totals, double cpus);

void totals_add(struct totals *total, const struct totals *part);

/* Takes a part out of total and puts another in. Returns false if the result takes the other
 * parts to know, as when the greatest has shrunk: total must then be added up afresh. */
bool totals_replace(struct totals *total, const struct totals *old, const struct totals *part);
bool tally_replace(enum tally_fold fold, uint64_t *total, uint64_t old, uint64_t part);

/* Whether ranks or nodes are missing, or are known only from a snapshot. */
bool totals_partial(const struct totals *totals);

/* These return false if the value is not known. */
bool totals_cpu_time(const struct totals *totals, uint64_t *us);
bool totals_mpi_percent(const struct totals *totals, double *percent);
bool totals_efficiency(const struct totals *totals, enum tally which, double *efficiency);

/* Makes message and values refer to totals, which must outlive them. */
void totals_to_message(struct totals *totals, Query__Totals *message, Record__Values *values);
void totals_from_message(struct totals *totals, const Query__Totals *message);

#endif
