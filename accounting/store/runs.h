/* What the ranks of one MPI_COMM_WORLD add up to. */
#ifndef MPIACCT_STORE_RUNS_H
#define MPIACCT_STORE_RUNS_H

#include "accounting/model/totals.h"
#include "accounting/store/sheet.h"

/* In the order of the table's columns. A rank's useful time is its window less its MPI time. */
enum run_value {
    RUN_SIZE,
    RUN_RANKS,
    RUN_TIMED_RANKS,
    RUN_WINDOW_SUM,
    RUN_WINDOW_MAX,
    RUN_USEFUL_SUM,
    RUN_USEFUL_MAX,
    RUN_VALUE_COUNT
};

struct run {
    uint64_t value[RUN_VALUE_COUNT];
};

void run_add_rank(struct run *run, const Record__Rank *rank);

/* The record's part of each of its runs. Free the array with g_free. */
struct run *runs_of_record(const Record__Node *record);

/* Like totals_replace. */
bool run_replace(struct run *total, const struct run *old, const struct run *part);

/* What the run adds to each step and job that it touches: missing ranks, and efficiencies. */
void run_share(const struct run *run, struct totals *share);

struct run_row {
    struct sheet_row row; /* by family and run id. One that does not exist is deleted */
    struct run run;
};

struct run_member {
    int64_t job;
    int64_t step;
};

/* The steps that a run touches. */
struct members_row {
    struct sheet_row row; /* by family and run id */
    struct run_member *list;
    size_t count;
    size_t stored; /* so many are in the store */
    bool forgotten;
};

extern const struct sheet_table run_table, members_table;

void members_add(struct members_row *members, struct run_member member);
void members_forget(struct members_row *members);

#endif
