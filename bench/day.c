/* Fills the collector's store with a day of synthetic jobs.
 * Usage: day NODES
 *
 *   1    one step on NODES nodes of 128 ranks
 *   2    the same, still running
 *   3    a tenth of those nodes, with --mpi-volume=detail
 *   4    four times NODES steps on one node
 *   100  an array of twice NODES small jobs, and after it six times NODES more
 *
 * Of the small jobs, one in ten is running, and of one in ten Slurm has not told. */
#include "bench/filling.h"
#include "common/clock.h"

enum { ARRAY = 100, WIDE_SECONDS = 2 * S_PER_HOUR };

/* How long ago the first and the last job began. */
enum { FIRST_AGE = 20 * S_PER_HOUR, LAST_AGE = 5 * S_PER_HOUR };

static void add_large(struct filling *filling, uint32_t id, uint32_t nodes)
{
    struct synthetic_job job = synthetic_job(id, (uint64_t)filling->now - LAST_AGE);

    job.program = 1; /* its ranks differ in every count */
    job.steps = id == 4 ? 4 * nodes : 1;
    job.nodes = id == 4 ? 1 : id == 3 ? (nodes + 9) / 10 : nodes;
    job.ranks_per_node = id == 4 ? 8 : 128;
    job.step_seconds = id == 4 ? 1 : WIDE_SECONDS;
    job.snapshot = id == 2;
    job.detail = id == 3;
    if (job.snapshot)
        job.start = (uint64_t)filling->now - WIDE_SECONDS;
    filling_add_job(filling, &job, 0);
}

static void fill(struct filling *filling, uint32_t nodes)
{
    const uint32_t count = 8 * nodes;

    for (uint32_t id = 1; id <= 4; id++)
        add_large(filling, id, nodes);
    for (uint32_t i = 0; i < count; i++) {
        const bool in_array = i < 2 * nodes;
        const uint64_t age = FIRST_AGE - (uint64_t)i * (FIRST_AGE - LAST_AGE) / count;
        struct synthetic_job job = synthetic_job(ARRAY + i, (uint64_t)filling->now - age);
        job.snapshot = !in_array && i % 10 == 1;
        if (!in_array && i % 10 == 2)
            filling_add_records(filling, &job);
        else
            filling_add_job(filling, &job, in_array ? ARRAY : 0);
    }
}

int main(int argc, char **argv)
{
    return filling_main(argc, argv, fill);
}
