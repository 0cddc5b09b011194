/* Fills the collector's store with a year of synthetic jobs that ends today, and books them.
 * Usage: year STEPS
 *
 * The first jobs go in as records. The rest are copies of their rows at later times, with no
 * records, as after PurgeRanksAfter. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "accounting/store/jobs.h"
#include "accounting/store/upkeep.h"
#include "bench/synthetic.h"
#include "common/clock.h"

enum { ORIGINALS = 10000, BATCH = 5000, DAY = 24 * 3600, YEAR = 365 * DAY, LONGEST = 7 * DAY };

struct year {
    struct store *store;
    const char *cluster;
    int64_t start;
    int64_t steps; /* of the originals */
    int64_t copies;
};

/* 2,000 users in 200 accounts. One job in fifty is a long one, and one in eight a wide one. */
static struct synthetic_job job_of(uint32_t id, uint64_t start)
{
    struct synthetic_job job = synthetic_job(id, start);

    job.uid += SYNTHETIC_USERS * (id % 4);
    job.step_seconds *= id % 50 == 1 ? 40 : 1;
    job.nodes *= id % 8 == 2 ? 8 : 1;
    return job;
}

static void describe(const struct year *year, const struct synthetic_job *job)
{
    static char *const partitions[] = {"batch", "batch", "batch", "debug", "bigmem"};
    g_autofree char *user = g_strdup_printf("user%" PRIu32, job->uid - SYNTHETIC_FIRST_UID);
    g_autofree char *account =
        g_strdup_printf("project%" PRIu32, (job->uid + job->id % 7 / 6) % 200);
    Query__Details details = QUERY__DETAILS__INIT;

    details.name = "job";
    details.state = "COMPLETED";
    details.user_name = user;
    details.account = account;
    details.partition_name = partitions[job->id % G_N_ELEMENTS(partitions)];
    details.qos = job->id % 11 == 0 ? "high" : "normal";
    details.has_submit_time = details.has_start_time = details.has_end_time = true;
    details.submit_time = details.start_time = (int64_t)job->start;
    details.end_time = details.start_time + (int64_t)job->steps * job->step_seconds;
    details.has_alloc_cpus = details.has_alloc_nodes = true;
    details.alloc_nodes = job->nodes;
    details.alloc_cpus = (int64_t)job->nodes * job->ranks_per_node;
    job_save_details(year->store,
                     sql_value(SQL(year->store, "SELECT id FROM jobs WHERE raw_id = ?", job->id)),
                     &details);
}

static void add_job(const struct year *year, const struct synthetic_job *job, struct error *error)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_destroy);

    for (uint32_t i = 0; i < job->steps * job->nodes; i++) {
        g_autoptr(GBytes) packed = synthetic_record(job, i / job->nodes, i % job->nodes);
        g_ptr_array_add(arrivals, arrival_create(year->cluster, g_bytes_get_data(packed, NULL),
                                                 g_bytes_get_size(packed), error));
    }
    store_add_all(year->store, (struct arrival **)arrivals->pdata, arrivals->len);
    describe(year, job);
}

static int64_t shift_of(const struct year *year)
{
    return (YEAR - LONGEST) / year->copies;
}

static bool add_originals(const struct year *year, struct error *error)
{
    bool ok = true;

    for (uint32_t id = 1; ok && id <= ORIGINALS; id++) {
        const struct synthetic_job job =
            job_of(id, (uint64_t)(year->start + shift_of(year) * id / ORIGINALS));
        if (id % 100 == 1)
            store_begin(year->store);
        add_job(year, &job, error);
        ok = id % 100 != 0 || store_commit(year->store, error);
    }
    store_begin(year->store);
    sql_run(sql_start(year->store, "UPDATE jobs SET ask_at = NULL"));
    return ok && store_commit(year->store, error);
}

static bool add_copy(const struct year *year, int64_t number, struct error *error)
{
    struct store *const store = year->store;
    const int64_t ids = number * ORIGINALS;
    const int64_t shift = number * shift_of(year);

    store_begin(store);
    sql_run(
        SQL(store,
            "INSERT INTO jobs (id, raw_id, restart_count, uid, cluster, active_until, name, state,"
            " user_name, account, partition_name, qos, submit_time, start_time, end_time,"
            " alloc_cpus, alloc_nodes, {job totals})"
            " SELECT raw_id + ?, raw_id + ?, 0, uid, cluster, active_until + ?, name, state,"
            " user_name, account, partition_name, qos, submit_time + ?, start_time + ?,"
            " end_time + ?, alloc_cpus, alloc_nodes, {job totals} FROM jobs WHERE raw_id <= ?",
            ids, ids, shift, shift, shift, shift, ORIGINALS));
    sql_run(SQL(store,
                "INSERT INTO steps (job, step, {step totals})"
                " SELECT job + ?, step, {step totals} FROM steps WHERE job <= ?",
                ids, ORIGINALS));
    return store_commit(store, error);
}

static bool fill(struct year *year, const struct config *config, int64_t steps, struct error *error)
{
    struct upkeep upkeep = {year->cluster, year->start + YEAR, .batch = BATCH};

    for (uint32_t id = 1; id <= ORIGINALS; id++)
        year->steps += job_of(id, 0).steps;
    year->copies = MAX((steps + year->steps - 1) / year->steps, 1);
    bool ok = add_originals(year, error);
    for (int64_t number = 1; ok && number < year->copies; number++)
        ok = add_copy(year, number, error);
    const uint64_t began = monotonic_ns();
    if (!ok || !upkeep_run(year->store, config, &upkeep, error))
        return false;
    printf("%" PRId64 " steps in %" PRIu64 " jobs, booked at %.0f a second\n",
           year->steps * year->copies, upkeep.booked,
           ratio(upkeep.booked * NS_PER_S, monotonic_ns() - began));
    return true;
}

int main(int argc, char **argv)
{
    struct error error = {"usage: year STEPS"};
    struct config config = {0};
    struct year year = {.start = (int64_t)(wall_us() / US_PER_S) - YEAR};
    bool ok = argc == 2 && config_load(&config, NULL, &error);

    if (ok) {
        config_add_slurm(&config);
        year.cluster = config.cluster_name;
        year.store = store_create(config.storage, STORE_SERVE, &error);
        ok = year.store && fill(&year, &config, strtoll(argv[1], NULL, 10), &error);
    }
    if (!ok)
        fprintf(stderr, "year: %s\n", error.text);
    store_destroy(year.store);
    config_clear(&config);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
