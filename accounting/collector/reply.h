/* What the collector sends. All but the first may wait, so they are for worker threads. */
#ifndef MPIACCT_COLLECTOR_REPLY_H
#define MPIACCT_COLLECTOR_REPLY_H

#include "accounting/collector/privacy.h"
#include "accounting/collector/writer.h"

/* Sends FRAME_ERROR if the socket has room for it. */
void reply_error(int fd, const struct error *reason);

/* Says what became of a record. Returns false if that takes a FRAME_ERROR. */
bool reply_verdict(int fd, const struct config *config, const struct frame_digest *digest,
                   const struct submission *submission, struct error *error);

/* Answers a packed request with what viewer may see. */
bool reply_to_query(int fd, const struct config *config, struct viewer *viewer,
                    const uint8_t *request, size_t size, struct error *error);

#endif
