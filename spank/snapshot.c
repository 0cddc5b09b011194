#include "spank/snapshot.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "accounting/node/delivery.h"
#include "common/clock.h"
#include "spank/job.h"

#define PATIENCE_NS (10 * NS_PER_S)

static struct {
    atomic_bool busy;
    bool complained;
    const struct config *config;
    ProtobufCBinaryData packed;
} sending;

bool snapshot_is_busy(void)
{
    return sending.busy;
}

static void *send_snapshot(void *unused)
{
    struct delivery delivery = {sending.config, .patience = PATIENCE_NS, .deadline = UINT64_MAX};
    struct error error;

    if (!delivery_try(&delivery, &sending.packed, &error) && !sending.complained) {
        job_log("a snapshot was not delivered: %s", error.text);
        sending.complained = true;
    }
    free(sending.packed.data);
    sending.busy = false;
    return unused;
}

void snapshot_send(const struct config *config, ProtobufCBinaryData packed)
{
    pthread_t thread;

    sending.config = config;
    sending.packed = packed;
    sending.busy = true;
    if (pthread_create(&thread, NULL, send_snapshot, NULL) == 0) {
        pthread_detach(thread);
        return;
    }
    free(packed.data);
    sending.busy = false;
}
