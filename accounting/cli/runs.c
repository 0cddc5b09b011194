/* --runs: a row for each MPI_COMM_WORLD. */
#include "accounting/store/runs.h"

#include "accounting/cli/group.h"

struct run_sum {
    struct output *output;
    uint64_t missing; /* ranks, in the whole group */
    struct row row;
    struct run run;
};

static void write_run(struct run_sum *sum)
{
    struct totals share;

    if (sum->row.run_number == 0)
        return;
    run_share(&sum->run, &share);
    /* Ranks that the store has but the group lacks are in another step, or in another part of a
     * heterogeneous job. The efficiencies of the rest would mislead. */
    if (share.tally[TALLY_RANKS_MISSING] <= sum->missing)
        totals_add(&sum->row.totals, &share);
    output_row(sum->output, &sum->row);
}

/* The ranks come run by run. */
static void add_rank(struct row *rank, void *context)
{
    struct run_sum *const sum = context;

    if (!rank->run)
        return;
    if (rank->run_number != sum->row.run_number) {
        write_run(sum);
        sum->row = (struct row){rank->job, rank->step, .run_number = rank->run_number};
        sum->run = (struct run){.value[RUN_SIZE] = rank->run->size};
    }
    if (rank->step != sum->row.step)
        sum->row.step = NULL;
    totals_add(&sum->row.totals, &rank->totals);
    run_add_rank(&sum->run, rank->rank);
}

bool view_runs(const struct group *group, struct output *output, struct error *error)
{
    struct run_sum sum = {output, .missing = group_row(group).totals.tally[TALLY_RANKS_MISSING]};

    if (!group_each_rank(group, add_rank, &sum, error))
        return false;
    write_run(&sum);
    return true;
}
