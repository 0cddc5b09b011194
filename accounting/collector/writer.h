/* The thread that stores records. Those that arrive during one commit share the next. */
#ifndef MPIACCT_COLLECTOR_WRITER_H
#define MPIACCT_COLLECTOR_WRITER_H

#include "accounting/collector/helper.h"
#include "accounting/store/store.h"
#include "accounting/wire/frame.h"

struct submission {
    const uint8_t *record;
    size_t size;
    /* Called in the writer's thread once the next two are set. */
    void (*done)(void *context);
    void *context;
    enum frame_type verdict; /* FRAME_STORED, FRAME_REJECTED or FRAME_ERROR */
    struct error reason;
};

/* Counts of records since the start. */
struct writer_health {
    uint64_t stored;
    uint64_t repeated;    /* the store had it, or a later version, or has purged its time */
    uint64_t rejected;    /* it is corrupt */
    uint64_t refused;     /* its node keeps it and will send it again */
    uint64_t last_commit; /* seconds since 1970, or 0 */
    bool disk_full;       /* when the last record came */
};

struct writer;

/* helper may be NULL. */
struct writer *writer_create(const struct config *config, const struct helper *helper,
                             struct error *error);

/* Finishes what has been submitted. */
void writer_destroy(struct writer *writer);

void writer_submit(struct writer *writer, struct submission *submission);

/* Takes up MinFreeSpace. */
void writer_configure(struct writer *writer, const struct config *config);

/* Any thread may call this. */
struct writer_health writer_health(struct writer *writer);

#endif
