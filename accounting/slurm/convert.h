/* Slurm's records in the store's terms. */
#ifndef MPIACCT_SLURM_CONVERT_H
#define MPIACCT_SLURM_CONVERT_H

#include <slurm/slurmdb.h>

#include "accounting/store/follow.h"

/* Visits each item of one of Slurm's lists, which may be NULL. Their types' names differ between
 * releases, so we hold them as void pointers. Do not leave the loop early. */
#define FOR_EACH(item, list)                                                          \
    for (void *iterator = (list) ? slurm_list_iterator_create(list) : NULL; iterator; \
         slurm_list_iterator_destroy(iterator), iterator = NULL)                      \
        while (((item) = slurm_list_next(iterator)))

/* The states in which a row has ended, up to a 0. */
extern const uint32_t ended_states[];

/* The row's texts point into job. Free its steps with g_free. */
struct slurm_job convert_job(const slurmdb_job_rec_t *job, char *qos);

#endif
