/* Fills the collector's store with a year of synthetic jobs that ends today.
 * Usage: [ORIGINALS=JOBS] year STEPS
 *
 * The first jobs go in as records. The rest are copies of their rows at later times, with no
 * records, as after PurgeRanksAfter, but with no cause either. ORIGINALS=10000 year 1 makes no
 * copies, and so the year that docs/reports.md shows. */
#include <stdlib.h>

#include "bench/filling.h"
#include "common/clock.h"

enum {
    MOST_ORIGINALS = 10000,
    STEPS_PER_ORIGINAL = 100,
    YEAR = 365 * S_PER_DAY,
    LONGEST = 7 * S_PER_DAY,
};

/* 2,000 users in 200 accounts. One job in fifty is a long one, and one in eight a wide one. */
static struct synthetic_job job_of(uint32_t id, int64_t start)
{
    struct synthetic_job job = synthetic_job(id, (uint64_t)start);

    job.uid += SYNTHETIC_USERS * (id % 4);
    job.step_seconds *= id % 50 == 1 ? 40 : 1;
    job.nodes *= id % 8 == 2 ? 8 : 1;
    return job;
}

static void add_copy(struct store *store, int64_t originals, int64_t ids, int64_t shift)
{
    sql_run(
        SQL(store,
            "INSERT INTO jobs (id, raw_id, restart_count, uid, cluster, active_until, name, state,"
            " user_name, account, partition_name, qos, submit_time, start_time, end_time,"
            " alloc_cpus, alloc_nodes, {job totals})"
            " SELECT raw_id + ?, raw_id + ?, 0, uid, cluster, active_until + ?, name, state,"
            " user_name, account, partition_name, qos, submit_time + ?, start_time + ?,"
            " end_time + ?, alloc_cpus, alloc_nodes, {job totals} FROM jobs WHERE raw_id <= ?",
            ids, ids, shift, shift, shift, shift, originals));
    sql_run(SQL(store,
                "INSERT INTO steps (job, step, {step totals})"
                " SELECT job + ?, step, {step totals} FROM steps WHERE job <= ?",
                ids, originals));
}

static void fill(struct filling *filling, uint32_t steps)
{
    const char *const asked = getenv("ORIGINALS");
    const uint64_t wanted = asked ? strtoull(asked, NULL, 10) : steps / STEPS_PER_ORIGINAL;
    const uint32_t originals = (uint32_t)CLAMP(wanted, 1, MOST_ORIGINALS);
    int64_t own_steps = job_of(1, 0).steps;

    for (uint32_t id = 2; id <= originals; id++)
        own_steps += job_of(id, 0).steps;
    const int64_t copies = MAX((steps + own_steps - 1) / own_steps, 1);
    const int64_t shift = (YEAR - LONGEST) / copies;
    for (uint32_t id = 1; id <= originals; id++) {
        const struct synthetic_job job = job_of(id, filling->now - YEAR + shift * id / originals);
        filling_add_job(filling, &job, 0);
    }
    for (int64_t number = 1; number < copies; number++) {
        filling_commit(filling);
        add_copy(filling->store, originals, number * originals, number * shift);
    }
}

int main(int argc, char **argv)
{
    return filling_main(argc, argv, fill);
}
