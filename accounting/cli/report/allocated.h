/* Slurm's own core-hours, from its own commands, which show the caller what they may see. */
#ifndef MPIACCT_REPORT_ALLOCATED_H
#define MPIACCT_REPORT_ALLOCATED_H

#include "accounting/cli/report/sheet.h"

/* Adds PORTION_SLURM and PORTION_UNRECORDED to a sheet of coverage, with lines for those who have
 * no record at all. */
bool allocated_add(struct sheet *sheet, struct error *error);

#endif
