#include "accounting/collector/writer.h"

#include <glib.h>

enum { MOST_RECORDS = 256 };

struct writer {
    struct store *store;
    const char *cluster;
    const struct helper *helper;
    GAsyncQueue *queue; /* of submissions, and at last the writer itself, which means stop */
    GThread *thread;
};

/* A record of another format is not corrupt: its node should keep it until we are upgraded. */
static enum frame_type judge_unreadable(const struct submission *submission)
{
    Record__Node *const record = record__node__unpack(NULL, submission->size, submission->record);
    const bool other_format = record && record->format != RECORD_FORMAT;

    record_destroy(record);
    return other_format ? FRAME_ERROR : FRAME_REJECTED;
}

static void write_batch(const struct writer *writer, struct submission **batch, size_t count)
{
    struct error failure;

    store_begin(writer->store);
    for (size_t i = 0; i < count; i++) {
        struct submission *const one = batch[i];
        const bool added =
            store_add(writer->store, writer->cluster, one->record, one->size, &one->reason);
        one->verdict = added ? FRAME_STORED : judge_unreadable(one);
    }
    const bool durable = store_commit(writer->store, &failure);
    for (size_t i = 0; i < count; i++) {
        if (!durable && batch[i]->verdict == FRAME_STORED) {
            batch[i]->verdict = FRAME_ERROR;
            batch[i]->reason = failure;
        }
        batch[i]->done(batch[i]->context);
    }
    if (writer->helper)
        helper_wake(writer->helper);
}

static void *run(void *context)
{
    const struct writer *const writer = context;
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
    store_destroy(writer->store);
    g_free(writer);
}

void writer_submit(struct writer *writer, struct submission *submission)
{
    g_async_queue_push(writer->queue, submission);
}
