#include "accounting/collector/keeper.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "accounting/collector/log.h"
#include "accounting/store/upkeep.h"
#include "common/clock.h"

enum { ROUND_SECONDS = 60, BATCH = 200, PAUSE_US = 20000 };

struct keeper {
    const struct config *config;
    GAsyncQueue *queue; /* of new settings, and at last the keeper itself, to wake it */
    atomic_bool stopping;
    GThread *thread;
};

static bool is_wanted(void *keeper, struct error *error)
{
    return !((struct keeper *)keeper)->stopping || fail(error, "the collector is stopping");
}

static bool let_records_in(void *keeper)
{
    g_usleep(PAUSE_US);
    return !((struct keeper *)keeper)->stopping;
}

static void make_round(struct keeper *keeper)
{
    const struct config *const config = keeper->config;
    struct upkeep upkeep = {config->cluster_name, (int64_t)(wall_us() / US_PER_S), BATCH,
                            let_records_in, .context = keeper};
    struct error error;
    struct store *const store = store_create(config->storage, STORE_FOLLOW, &error);

    if (store)
        store_set_guard(store, is_wanted, keeper);
    if (!(store && upkeep_run(store, config, &upkeep, &error)) && !keeper->stopping)
        log_problem("cannot book or purge jobs", error.text);
    if (upkeep.purge.bared + upkeep.purge.deleted >= BATCH)
        log_line(LOG_INFO, "purged the ranks of %" PRIu64 " jobs, and %" PRIu64 " whole jobs",
                 upkeep.purge.bared, upkeep.purge.deleted);
    store_destroy(store);
}

static void *run(void *context)
{
    struct keeper *const keeper = context;

    for (const void *news = NULL; news != keeper;
         news = g_async_queue_timeout_pop(keeper->queue, ROUND_SECONDS * US_PER_S)) {
        keeper->config = news ? news : keeper->config;
        make_round(keeper);
    }
    return NULL;
}

struct keeper *keeper_create(const struct config *config)
{
    struct keeper *const keeper = g_new0(struct keeper, 1);

    keeper->config = config;
    keeper->queue = g_async_queue_new();
    keeper->thread = g_thread_new("keeper", run, keeper);
    return keeper;
}

void keeper_configure(struct keeper *keeper, const struct config *config)
{
    g_async_queue_push(keeper->queue, (void *)config);
}

void keeper_destroy(struct keeper *keeper)
{
    keeper->stopping = true;
    g_async_queue_push_front(keeper->queue, keeper);
    g_thread_join(keeper->thread);
    g_async_queue_unref(keeper->queue);
    g_free(keeper);
}
