#ifndef MPIACCT_PMIX_HOOKS_FETCH_H
#define MPIACCT_PMIX_HOOKS_FETCH_H

#include <stddef.h>
#include <stdint.h>

/* In slurmstepd: what a rank on this node has published, for the caller to free, or NULL. In a
 * heterogeneous step, job is the leader's id and ranks run across the components. */
void *pmix_fetch(uint32_t job, uint32_t step, uint32_t rank, size_t *size);

#endif
