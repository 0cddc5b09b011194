/* The thread that books and purges jobs, once a minute. */
#ifndef MPIACCT_COLLECTOR_KEEPER_H
#define MPIACCT_COLLECTOR_KEEPER_H

#include "common/config.h"

struct keeper;

struct keeper *keeper_create(const struct config *config);

/* Also starts a round. Earlier settings must stay valid. */
void keeper_configure(struct keeper *keeper, const struct config *config);

/* Breaks off the work in hand. */
void keeper_destroy(struct keeper *keeper);

#endif
