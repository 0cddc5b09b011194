#include "accounting/collector/writer.h"

#include <glib.h>
#include <inttypes.h>

#include "accounting/collector/log.h"
#include "common/clock.h"

enum {
    MOST_RECORDS = 1024,
    /* While records come in crowds, each commit waits this long for more to share its cost. */
    LINGER_US = 20000,
};

struct writer {
    struct store *store;
    const char *cluster;
    const struct helper *helper;
    GAsyncQueue *queue; /* of submissions, and at last the writer itself, which means stop */
    GThread *thread;
    _Atomic uint32_t min_free_space;
    GMutex lock;
    struct writer_health health; /* only the thread changes it, and under the lock */
};

/* A record of another format is not corrupt: its node should keep it until we are upgraded. */
static enum frame_type judge_unreadable(const struct submission *submission)
{
    Record__Node *const record = record__node__unpack(NULL, submission->size, submission->record);
    const bool other_format = record && record->format != RECORD_FORMAT;

    record_destroy(record);
    return other_format ? FRAME_ERROR : FRAME_REJECTED;
}

static bool has_room(const struct writer *writer, struct writer_health *health, struct error *error)
{
    const uint32_t least = writer->min_free_space;
    const bool full = !store_has_room(writer->store, (uint64_t)least << 20);

    if (full)
        error_set(error,
                  "the store's disk has under %" PRIu32 " MiB free (MinFreeSpace), so nodes keep "
                  "their records until there is room",
                  least);
    if (full != health->disk_full)
        log_line(full ? LOG_ERR : LOG_NOTICE, "%s",
                 full ? error->text : "the store's disk has room again");
    health->disk_full = full;
    return !full;
}

static bool commit(const struct writer *writer, const GPtrArray *arrivals,
                   struct writer_health *health, struct error *error)
{
    for (int tries = 1;; tries++) {
        store_begin(writer->store);
        const size_t added =
            store_add_all(writer->store, (struct arrival **)arrivals->pdata, arrivals->len);
        if (store_commit(writer->store, error)) {
            health->stored += added;
            health->repeated += arrivals->len - added;
            health->last_commit = wall_us() / US_PER_S;
            return true;
        }
        if (!store_retry(writer->store, tries))
            return false;
    }
}

static void write_batch(struct writer *writer, struct submission **batch, size_t count)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_destroy);
    struct writer_health health = writer->health;
    struct error failure;

    for (size_t i = 0; i < count; i++) {
        struct submission *const one = batch[i];
        struct arrival *const arrival =
            arrival_create(writer->cluster, one->record, one->size, &one->reason);
        one->verdict = arrival ? FRAME_STORED : judge_unreadable(one);
        if (arrival)
            g_ptr_array_add(arrivals, arrival);
    }
    const bool durable = arrivals->len > 0 && has_room(writer, &health, &failure) &&
                         commit(writer, arrivals, &health, &failure);
    for (size_t i = 0; i < count; i++) {
        if (!durable && batch[i]->verdict == FRAME_STORED) {
            batch[i]->verdict = FRAME_ERROR;
            batch[i]->reason = failure;
        }
        health.rejected += batch[i]->verdict == FRAME_REJECTED;
        health.refused += batch[i]->verdict == FRAME_ERROR;
    }
    g_mutex_lock(&writer->lock);
    writer->health = health;
    g_mutex_unlock(&writer->lock);
    for (size_t i = 0; i < count; i++)
        batch[i]->done(batch[i]->context);
    if (writer->helper)
        helper_wake(writer->helper);
}

static void *run(void *context)
{
    struct writer *const writer = context;
    struct submission *batch[MOST_RECORDS];

    for (void *next = NULL; next != writer;) {
        size_t count = 0;
        next = g_async_queue_pop(writer->queue);
        while (next && next != writer) {
            batch[count++] = next;
            next = count < MOST_RECORDS ? g_async_queue_try_pop(writer->queue) : NULL;
        }
        if (count > 0)
            write_batch(writer, batch, count);
        if (count > 1 && count < MOST_RECORDS)
            g_usleep(LINGER_US);
    }
    return NULL;
}

struct writer *writer_create(const struct config *config, const struct helper *helper,
                             struct error *error)
{
    struct store *const store = store_create(config->storage, STORE_SERVE, error);

    if (!store)
        return NULL;
    struct writer *const writer = g_new(struct writer, 1);
    *writer = (struct writer){store, config->cluster_name, helper, .queue = g_async_queue_new()};
    g_mutex_init(&writer->lock);
    writer_configure(writer, config);
    writer->thread = g_thread_new("writer", run, writer);
    return writer;
}

void writer_destroy(struct writer *writer)
{
    if (!writer)
        return;
    g_async_queue_push(writer->queue, writer);
    g_thread_join(writer->thread);
    g_async_queue_unref(writer->queue);
    g_mutex_clear(&writer->lock);
    store_destroy(writer->store);
    g_free(writer);
}

void writer_configure(struct writer *writer, const struct config *config)
{
    writer->min_free_space = config->min_free_space;
}

void writer_submit(struct writer *writer, struct submission *submission)
{
    g_async_queue_push(writer->queue, submission);
}

struct writer_health writer_health(struct writer *writer)
{
    g_mutex_lock(&writer->lock);
    const struct writer_health health = writer->health;
    g_mutex_unlock(&writer->lock);
    return health;
}
