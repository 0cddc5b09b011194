/* Sends snapshots of a running step, each from a thread of its own, so that a slow collector keeps
 * no rank waiting for the worker. They are not spooled: the next one makes up for a lost one. */
#ifndef MPIACCT_SPANK_SNAPSHOT_H
#define MPIACCT_SPANK_SNAPSHOT_H

#include "common/config.h"
#include "common/record.h"

/* Whether the last snapshot is still on its way. */
bool snapshot_is_busy(void);

/* Takes over packed's data. config must never be freed. */
void snapshot_send(const struct config *config, ProtobufCBinaryData packed);

#endif
