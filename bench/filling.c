#include "bench/filling.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "accounting/store/jobs.h"
#include "accounting/store/upkeep.h"
#include "common/clock.h"
#include "common/text.h"

enum { RECORDS_PER_COMMIT = 2000, BOOKINGS_PER_COMMIT = 5000, ACCOUNTS = 200 };

static void require(bool ok, const struct error *error)
{
    if (ok)
        return;
    fprintf(stderr, "%s\n", error->text);
    exit(EXIT_FAILURE);
}

void filling_commit(struct filling *filling)
{
    require(store_commit(filling->store, filling->error), filling->error);
    store_begin(filling->store);
    filling->uncommitted = 0;
}

void filling_add_records(struct filling *filling, const struct synthetic_job *job)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_destroy);

    for (uint32_t i = 0; i < job->steps * job->nodes; i++) {
        g_autoptr(GBytes) packed = synthetic_record(job, i / job->nodes, i % job->nodes);
        g_ptr_array_add(arrivals, arrival_create(filling->cluster, g_bytes_get_data(packed, NULL),
                                                 g_bytes_get_size(packed), filling->error));
    }
    store_add_all(filling->store, (struct arrival **)arrivals->pdata, arrivals->len);
    filling->uncommitted += arrivals->len;
    if (filling->uncommitted >= RECORDS_PER_COMMIT)
        filling_commit(filling);
}

/* Of the steps from first to before end. */
static Query__Details details_of(const struct synthetic_job *job, char *nodes, uint32_t first,
                                 uint32_t end)
{
    Query__Details details = QUERY__DETAILS__INIT;

    details.name = job->id % 5 == 0 ? "relax" : "job";
    details.state = job->snapshot ? "RUNNING" : "COMPLETED";
    details.node_list = nodes;
    details.has_start_time = details.has_alloc_cpus = details.has_alloc_nodes = true;
    details.has_end_time = !job->snapshot;
    details.start_time = (int64_t)job->start + (int64_t)first * job->step_seconds;
    details.end_time = (int64_t)job->start + (int64_t)end * job->step_seconds;
    details.alloc_nodes = job->nodes;
    details.alloc_cpus = (int64_t)job->nodes * job->ranks_per_node;
    return details;
}

void filling_add_job(struct filling *filling, const struct synthetic_job *job, uint32_t array_id)
{
    static char *const partitions[] = {"batch", "batch", "batch", "debug", "bigmem"};
    const uint32_t node = synthetic_first_node(job);
    g_autofree char *nodes =
        g_strdup_printf("n[%05" PRIu32 "-%05" PRIu32 "]", node, node + job->nodes - 1);
    g_autofree char *user = g_strdup_printf("user%" PRIu32, job->uid - SYNTHETIC_FIRST_UID);
    g_autofree char *account =
        g_strdup_printf("project%" PRIu32, (job->uid + job->id % 7 / 6) % ACCOUNTS);
    Query__Details details = details_of(job, nodes, 0, job->steps);

    details.user_name = user;
    details.account = details.wckey = account;
    details.partition_name = partitions[job->id % G_N_ELEMENTS(partitions)];
    details.qos = job->id % 11 == 0 ? "high" : "normal";
    details.has_submit_time = details.has_gid = true;
    details.submit_time = details.start_time;
    details.gid = job->uid;
    details.has_array_id = details.has_array_task = array_id != 0;
    details.array_id = array_id;
    details.array_task = job->id - array_id;
    filling_add_records(filling, job);
    const int64_t row =
        sql_value(SQL(filling->store, "SELECT id FROM jobs WHERE raw_id = ?", job->id));
    job_save_details(filling->store, row, &details);
    for (uint32_t step = 0; step < job->steps; step++) {
        details = details_of(job, nodes, step, step + 1);
        step_save_details(filling->store, row, step, &details);
    }
}

int filling_main(int argc, char **argv, void (*fill)(struct filling *filling, uint32_t size))
{
    struct error error = {"give the size as the one argument"};
    struct config config;
    uint64_t size = 0;

    require(argc == 2 && text_to_number(argv[1], UINT32_MAX, &size) &&
                config_load(&config, NULL, &error),
            &error);
    config_add_slurm(&config);
    struct store *const store = store_create(config.storage, STORE_SERVE, &error);
    struct filling filling = {store, config.cluster_name, time(NULL), &error, 0};
    struct upkeep upkeep = {filling.cluster, filling.now, .batch = BOOKINGS_PER_COMMIT};
    require(store, &error);
    store_begin(store);
    fill(&filling, (uint32_t)size);
    /* Slurm knows none of them, so the collector would keep asking it. */
    sql_run(sql_start(store, "UPDATE jobs SET ask_at = NULL WHERE ask_at IS NOT NULL"));
    const int64_t steps = sql_value(sql_start(store, "SELECT COUNT(*) FROM steps"));
    require(store_commit(store, &error), &error);

    const uint64_t began = monotonic_ns();
    require(upkeep_run(store, &config, &upkeep, &error), &error);
    printf("%" PRId64 " steps; %" PRIu64 " jobs booked at %.0f a second\n", steps, upkeep.booked,
           ratio(upkeep.booked * NS_PER_S, monotonic_ns() - began));
    store_destroy(store);
    config_clear(&config);
    return EXIT_SUCCESS;
}
