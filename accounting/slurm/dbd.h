/* A connection to slurmdbd. Any call may end the process, as libslurm does on some failures. */
#ifndef MPIACCT_SLURM_DBD_H
#define MPIACCT_SLURM_DBD_H

#include "accounting/slurm/channel.h"
#include "accounting/store/follow.h"
#include "common/config.h"

struct dbd;

/* A connection sees the database as it was at its first call, so keep it for one round of work. */
struct dbd *dbd_create(const char *cluster, struct error *error);
void dbd_destroy(struct dbd *dbd);

/* These two return an array of slurm_job in the order of raw id and submit time, which lives as
 * long as dbd, or NULL. The first has every row with the raw id of one of jobs, with its steps.
 * The second has only rows that have ended, so it costs little while the jobs run. */
const GArray *dbd_get_jobs(struct dbd *dbd, const struct followed_job *jobs, size_t count,
                           struct error *error);
const GArray *dbd_get_ended(struct dbd *dbd, const struct followed_job *jobs, size_t count,
                            struct error *error);

/* Sets the field of this very row, which must have ended. */
bool dbd_set_comment(struct dbd *dbd, const struct slurm_job *row, enum summary_field field,
                     const char *text, struct error *error);

/* Fills in rights for rights->uid. */
bool dbd_get_rights(struct dbd *dbd, struct rights *rights, struct error *error);

/* Sets rights->private_jobs, to true where slurmdbd does not tell. */
bool dbd_get_privacy(struct dbd *dbd, struct rights *rights, struct error *error);

#endif
