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

struct writer;

/* helper may be NULL. */
struct writer *writer_create(const struct config *config, const struct helper *helper,
                             struct error *error);

/* Finishes what has been submitted. */
void writer_destroy(struct writer *writer);

void writer_submit(struct writer *writer, struct submission *submission);

#endif
