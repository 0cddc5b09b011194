/* Keeps mpiacct-slurm running: see accounting/slurm/channel.h. */
#ifndef MPIACCT_COLLECTOR_HELPER_H
#define MPIACCT_COLLECTOR_HELPER_H

#include <event2/event.h>

#include "accounting/slurm/channel.h"
#include "common/config.h"

struct helper;

struct helper *helper_create(struct event_base *loop, const struct config *config,
                             struct error *error);
void helper_destroy(struct helper *helper);

/* For the child, which is started again. */
void helper_configure(struct helper *helper, const struct config *config);

/* Says that records have been stored. Any thread may call it. */
void helper_wake(const struct helper *helper);

/* Fills in rights for rights->uid, or gives up after two seconds. One thread at a time. */
bool helper_get_rights(const struct helper *helper, struct rights *rights);

#endif
