/* A client's connection to the collectors. Deadlines are times of monotonic_ns(). */
#ifndef MPIACCT_WIRE_LINK_H
#define MPIACCT_WIRE_LINK_H

#include "accounting/wire/frame.h"
#include "common/config.h"

struct link;

struct link_reply {
    enum frame_type type;
    const uint8_t *body; /* valid until the link's next use, and followed by a NUL */
    size_t size;
};

/* config must outlive the link, and have been through config_add_slurm. */
struct link *link_create(const struct config *config, struct error *error);
void link_destroy(struct link *link);

/* Sends a request and reads the first frame of its answer, past FRAME_ACCEPTED. The next host of
 * CollectorHost is asked as well when one fails or takes long, so several may get the request. The
 * first to answer serves from then on. After a failure, reply->type is FRAME_ERROR if a collector
 * has answered so. */
bool link_ask(struct link *link, enum frame_type type, const void *body, size_t size,
              struct link_reply *reply, uint64_t deadline, struct error *error);

/* Reads the answer's next frame. FRAME_ERROR is a failure with the collector's text, which has no
 * seal. So is an answer that was not sealed by a user who may speak for the collector. */
bool link_receive(struct link *link, struct link_reply *reply, uint64_t deadline,
                  struct error *error);

#endif
