/* A node's records, one a file, until the collector has said that it has stored them. */
#ifndef MPIACCT_NODE_SPOOL_H
#define MPIACCT_NODE_SPOOL_H

#include <limits.h>

#include "common/config.h"
#include "common/record.h"

struct spool_name {
    char text[NAME_MAX + 1];
};

/* Times are those of monotonic_ns(). */
struct flush {
    const struct spool_name *first; /* the record to send before the others, or NULL */
    uint64_t start_by;              /* no other record is begun after this */
    uint64_t patience;              /* how long to wait for the collector, for each record */
    uint64_t deadline;
    bool insist; /* try even if the collector has lately been silent */

    /* Results. */
    unsigned delivered;
    unsigned set_aside; /* corrupt files, renamed to NAME.bad */
};

/* Writes a packed record. It is not synced to disk unless a flush fails to deliver it first. */
bool spool_put(const struct config *config, const Record__Node *step,
               const ProtobufCBinaryData *packed, struct spool_name *name, struct error *error);

bool spool_is_empty(const struct config *config);

/* Delivers records until none is left or time is up. Call config_add_slurm first. */
bool spool_flush(const struct config *config, struct flush *flush, struct error *error);

/* Delivers a record that is not in the spool. */
bool spool_bypass(const struct config *config, const ProtobufCBinaryData *packed, uint64_t deadline,
                  struct error *error);

#endif
