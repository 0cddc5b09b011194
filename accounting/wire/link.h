/* A client's connection to the collector. Deadlines are times of monotonic_ns(). */
#ifndef MPIACCT_WIRE_LINK_H
#define MPIACCT_WIRE_LINK_H

#include "accounting/wire/frame.h"
#include "common/config.h"

struct link;

struct link_reply {
    enum frame_type type;
    const uint8_t *body; /* valid until the next link_receive, and followed by a NUL */
    size_t size;
};

/* Connects to the first of CollectorHost that answers, or returns NULL. config must outlive the
 * link, and have been through config_add_slurm. */
struct link *link_create(const struct config *config, uint64_t deadline, struct error *error);
void link_destroy(struct link *link);

bool link_send(struct link *link, enum frame_type type, const void *body, size_t size,
               uint64_t deadline, struct error *error);

/* Reads one frame. FRAME_ERROR is a failure with the collector's text, and so is a sealed frame
 * from a user who may not speak for the collector. */
bool link_receive(struct link *link, struct link_reply *reply, uint64_t deadline,
                  struct error *error);

#endif
