/* A process's CPU time and peak memory, as the kernel tells them. */
#ifndef MPIACCT_NODE_USAGE_H
#define MPIACCT_NODE_USAGE_H

#include <sys/resource.h>
#include <sys/types.h>

#include "common/usage.h"

/* What the children that were waited for between two readings of RUSAGE_CHILDREN have used. The
 * kernel keeps only the greatest peak, so theirs is known only if it is a new record. */
struct metrics usage_between(const struct rusage *before, const struct rusage *after);

/* Of a child that has exited, and whom we leave for another thread to wait for. Nothing is known
 * if that thread was quicker. */
struct metrics usage_of_exited_child(pid_t pid);

/* The CPU time of any process that has not been waited for, to the nearest clock tick. */
struct metrics usage_of_process(pid_t pid);

/* A rank's own reading may be old, or missing if it was killed. This raises its CPU time to what
 * the kernel has for its process, less what that had used before. */
void usage_raise(struct metrics *rank, const struct metrics *process, const struct usage *earlier);

#endif
