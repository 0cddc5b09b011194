/* Slurm's own core-hours, from its own commands, which show the caller what they may see. */
#ifndef MPIACCT_REPORT_ALLOCATED_H
#define MPIACCT_REPORT_ALLOCATED_H

#include "accounting/cli/report/result.h"

/* Adds PORTION_SLURM and PORTION_UNRECORDED to a result of coverage, with lines for those who have
 * no record at all. */
bool allocated_add(struct result *result, struct error *error);

#endif
