/* How the collector is doing, for mpiacct-report --prometheus. Any thread may use it. */
#ifndef MPIACCT_COLLECTOR_HEALTH_H
#define MPIACCT_COLLECTOR_HEALTH_H

#include "accounting/store/store.h"
#include "common/config.h"

enum health_event {
    HEALTH_STARTED,
    HEALTH_STORED,
    HEALTH_REJECTED,
    HEALTH_DEFERRED,
    HEALTH_FAILED,
    HEALTH_EVENT_COUNT
};

void health_note(enum health_event event);

/* Hands the reader a page of gauges. */
bool health_tell(struct store *store, const struct config *config,
                 const struct store_reader *reader, struct error *error);

#endif
