/* What each task has used, from the kernel's total for slurmstepd's children.
 *
 * With contain_spank, Slurm calls task_post_fork and task_exit in a short-lived clone. That shares
 * slurmstepd's memory but has no children, so a thread of slurmstepd reads the total for it. */
#ifndef MPIACCT_SPANK_CHILDREN_H
#define MPIACCT_SPANK_CHILDREN_H

#include <sys/types.h>

#include "common/metrics.h"

struct children;

/* In slurmstepd itself. It lasts as long as the process. Returns NULL with errno on failure. */
struct children *children_create(uint32_t task_count);

/* Before any task has been let go. */
void children_add(struct children *children, uint32_t task, pid_t pid);

/* For a task that slurmstepd has just waited for. Nothing is known once the tasks' shares cannot be
 * told apart. */
struct metrics children_remove(struct children *children, uint32_t task);

#endif
