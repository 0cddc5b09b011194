/* The way of a node's records to the collector. Call config_add_slurm first. */
#ifndef MPIACCT_NODE_DELIVERY_H
#define MPIACCT_NODE_DELIVERY_H

#include "common/config.h"
#include "common/record.h"

/* Times are those of monotonic_ns(). */
struct delivery {
    const struct config *config;
    uint64_t backlog;  /* how long to go on with the backlog, once it is lined up */
    uint64_t patience; /* how long to wait for the collector, for each record */
    uint64_t deadline;
    bool insist; /* try even if the collector has lately been silent */
    /* Takes each problem that does not end the delivery, such as a file that is set aside. */
    void (*warn)(const struct error *problem);

    /* Results. */
    unsigned delivered;
    unsigned set_aside;
};

/* Spools a step's record, and delivers it and then the backlog. A record that can be neither
 * spooled nor delivered is counted as lost. */
bool delivery_add(struct delivery *delivery, const Record__Node *step,
                  const ProtobufCBinaryData *packed, struct error *error);

/* Counts a step's record as lost, and says so in front of the cause in error. */
void delivery_count_loss(const struct config *config, struct error *error);

/* Delivers the backlog until none is left or time is up. It fails if a record stays for another
 * reason than the time. */
bool delivery_flush(struct delivery *delivery, struct error *error);

/* Delivers a record that is not worth spooling. */
bool delivery_try(struct delivery *delivery, const ProtobufCBinaryData *packed,
                  struct error *error);

#endif
