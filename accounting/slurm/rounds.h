/* The two kinds of work between the store and slurmdbd. Neither connects if it has no job. */
#ifndef MPIACCT_SLURM_ROUNDS_H
#define MPIACCT_SLURM_ROUNDS_H

#include "accounting/store/store.h"
#include "common/config.h"

struct follower {
    struct store *store;
    const char *cluster;
    enum summary_field field;
    /* Told of a problem that holds up no other job. */
    void (*warn)(const struct error *problem);
};

/* Takes the details of a batch of due jobs, and writes the summaries of those that have ended. */
bool round_ask(const struct follower *follower, struct error *error);

/* Finds which of the long-running jobs have ended, and makes them due. */
bool round_watch(const struct follower *follower, struct error *error);

#endif
