/* RunDir, and what outlasts a step there. */
#ifndef MPIACCT_NODE_RUNDIR_H
#define MPIACCT_NODE_RUNDIR_H

#include "common/config.h"

/* The file in RunDir whose size counts lost records. It cannot be in SpoolDir, since they are lost
 * just when that takes no more. */
#define RUNDIR_LOSSES "lost-records"

/* Makes RunDir if need be. If users can change it, this fails and makes config->run_dir a place
 * that holds nothing and takes nothing, or NULL if memory is short. */
bool rundir_prepare(struct config *config, struct error *error);

/* Removes the sockets of steps whose slurmstepd has died. */
void rundir_sweep(const struct config *config);

void rundir_count_loss(const struct config *config);

/* The records that were neither spooled nor delivered, since the node's boot or since that file
 * was removed. */
uint64_t rundir_losses(const struct config *config);

#endif
