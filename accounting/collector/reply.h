/* What the collector sends. All but the first two may wait, so they are for worker threads. */
#ifndef MPIACCT_COLLECTOR_REPLY_H
#define MPIACCT_COLLECTOR_REPLY_H

#include <glib.h>

#include "accounting/collector/privacy.h"
#include "accounting/collector/writer.h"

/* One connection. */
struct peer {
    int fd;
    GThreadPool *readers; /* the threads that answer queries */
    const struct config *config;
    struct frame_end end;
};

/* Chooses the connection's nonce, and sends it. */
bool reply_greeting(struct peer *peer, struct error *error);

/* Sends FRAME_ERROR if the socket has room for it. */
void reply_error(const struct peer *peer, const struct error *reason);

/* Says what became of a record. Returns false if that takes a FRAME_ERROR. */
bool reply_verdict(const struct peer *peer, const struct frame_digest *digest,
                   const struct submission *submission, struct error *error);

/* Answers a packed request with what viewer may see. */
bool reply_to_query(const struct peer *peer, struct viewer *viewer, struct writer *writer,
                    const uint8_t *request, size_t size, struct error *error);

#endif
