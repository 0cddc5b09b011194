#ifndef MPIACCT_PMIX_HOOKS_PUBLISH_H
#define MPIACCT_PMIX_HOOKS_PUBLISH_H

#include <stdbool.h>
#include <stddef.h>

/* In a rank: leaves a copy of the ledger with the step's PMIx server, and waits for no other rank.
 * Returns false if Slurm's server did not start this rank, or does not take the copy. */
bool pmix_publish(void *ledger, size_t size);

#endif
