#ifndef MPIACCT_NODE_COMPOSE_H
#define MPIACCT_NODE_COMPOSE_H

#include "accounting/node/roster.h"

/* Packs the node's record. step has the fields up to command, snapshot and gpus, and roster gives
 * the rest. The caller frees packed->data. */
bool compose_record(const Record__Node *step, struct roster *roster, ProtobufCBinaryData *packed,
                    struct error *error);

#endif
