/* Runs another program for what it prints. This takes GLib, so it is not for slurmstepd. */
#ifndef MPIACCT_COMMON_CAPTURE_H
#define MPIACCT_COMMON_CAPTURE_H

#include "common/error.h"

/* Looks for the command on PATH, waits for it, and returns its exit status, or -1 if it has none.
 * *output is NULL if it could not be started; free it with g_free. complaint gets a line of its
 * standard error, perhaps empty: the last in which Slurm says "error:", or else the very last. */
int capture(const char *const *command, char **output, struct error *complaint);

#endif
