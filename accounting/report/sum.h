/* The amounts that site-wide reports add up. A large machine's year overflows 64 bits. */
#ifndef MPIACCT_REPORT_SUM_H
#define MPIACCT_REPORT_SUM_H

#include "accounting/model/totals.h"
#include "accounting/report/book.pb-c.h"

/* X(identifier, column, tally): those beside the metrics. A row's position is its place in stores,
 * so add rows at the end. Times are microseconds, but for CORE_SECONDS. */
#define AMOUNTS(X)                                                                  \
    X(JOBS, "jobs", TALLY_COUNT)                 /* those that began in the span */ \
    X(CARRIED, "earlier_jobs", TALLY_COUNT)      /* those that ran into it */       \
    X(CORE_SECONDS, "core_seconds", TALLY_COUNT) /* what Slurm allocated */         \
    X(MPI_CORE_TIME, "mpi_core_time", TALLY_MPI_CORE_TIME)                          \
    X(LOST_CORE_TIME, "lost_core_time", TALLY_LOST_CORE_TIME)                       \
    X(RUN_WEIGHT, "run_weight", TALLY_RUN_WEIGHT)                                   \
    X(LOAD_BALANCE, "weighted_load_balance", TALLY_LOAD_BALANCE)                    \
    X(COMM_EFF, "weighted_comm_eff", TALLY_COMM_EFF)                                \
    X(PARALLEL_EFF, "weighted_parallel_eff", TALLY_PARALLEL_EFF)                    \
    X(RUNS, NULL, TALLY_COUNT) /* these three are a node's: see exam_visitor */     \
    X(LATE_RUNS, NULL, TALLY_COUNT)                                                 \
    X(WAITED, NULL, TALLY_COUNT)

enum amount {
#define X(id, ...) AMOUNT_##id,
    AMOUNTS(X)
#undef X
        AMOUNT_FIRST_METRIC = 16,
    AMOUNT_COUNT = AMOUNT_FIRST_METRIC + METRIC_COUNT
};

#define AMOUNT_OF(metric) ((enum amount)(AMOUNT_FIRST_METRIC + (metric)))

__extension__ typedef __int128 wide;

/* All zero is the sum of nothing. An amount that no part knows has its bit in known clear. */
struct sum {
    uint64_t known;
    wide amount[AMOUNT_COUNT];
};

/* The amount's column in the store, or NULL if it has none. */
const char *amount_column(enum amount amount);

static inline bool sum_has(const struct sum *sum, enum amount amount)
{
    return sum->known >> amount & 1;
}

/* Which amounts are known. Sums of different shapes are kept apart wherever something may be taken
 * out again, or else what only that knew would be left as a false 0. */
static inline uint64_t sum_shape(const struct sum *sum)
{
    return sum->known & ~(UINT64_C(1) << AMOUNT_JOBS | UINT64_C(1) << AMOUNT_CARRIED);
}

void sum_add_amount(struct sum *sum, enum amount amount, wide value);

/* Both leave out what does not add up over jobs, such as the peak of memory. */
void sum_add_metrics(struct sum *sum, const struct metrics *metrics);
void sum_add_totals(struct sum *sum, const struct totals *totals);

/* sign is 1, or -1 to take out a part that was added before. */
void sum_add(struct sum *sum, const struct sum *part, int sign);

/* Seconds since 1970. The end is not a part of it. */
struct span {
    int64_t start;
    int64_t end;
};

/* The share of a value, spread evenly over life, that falls into window. The shares of adjoining
 * windows add up to that of both exactly. */
wide span_share(wide value, struct span life, struct span window);

/* The same for each amount of a job or its part. The job counts as begun or as carried. */
void sum_share(struct sum *share, const struct sum *whole, struct span life, struct span window);

bool sum_is_zero(const struct sum *sum);

/* A message and the arrays that it points into. */
struct sum_message {
    Book__Sum message;
    uint64_t low[AMOUNT_COUNT];
    uint64_t high[AMOUNT_COUNT];
};

Book__Sum *sum_to_message(const struct sum *sum, struct sum_message *room);
void sum_from_message(struct sum *sum, const Book__Sum *message);

#endif
