/* Points in time as the users of Slurm and Grid Engine read and write them, in local time. */
#ifndef MPIACCT_CLI_TIMES_H
#define MPIACCT_CLI_TIMES_H

#include <glib.h>
#include <time.h>

#include "common/error.h"

/* Reads what sacct takes for -S and -E. */
bool times_parse_slurm(const char *text, time_t now, int64_t *time, struct error *error);

/* Reads [[CC]YY]MMDDhhmm[.SS]. */
bool times_parse_qacct(const char *text, time_t now, int64_t *time, struct error *error);

/* format is as for SLURM_TIME_FORMAT: NULL, "standard", "relative", or one of strftime's. */
void times_append(GString *line, time_t time, const char *format, time_t now);

#endif
