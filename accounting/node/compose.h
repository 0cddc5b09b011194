#ifndef MPIACCT_NODE_COMPOSE_H
#define MPIACCT_NODE_COMPOSE_H

#include "accounting/node/tally.h"

/* Packs the node's record. step has the fields up to command, and tally gives the rest. The caller
 * frees packed->data. */
bool compose_record(const Record__Node *step, struct tally *tally, ProtobufCBinaryData *packed,
                    struct error *error);

#endif
