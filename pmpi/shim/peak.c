/* Reports a task's peak memory as it exits. slurmstepd keeps that figure to itself, and the plugin
 * can work it out only for some tasks. The task's children report too, since a shell may end by
 * _exit, which runs no destructor. */
#include <unistd.h>

#include "common/usage.h"
#include "pmpi/courier.h"

__attribute__((destructor)) static void report_peak(void)
{
    const pid_t task = (pid_t)courier_number("SLURM_TASK_PID");

    if (task && (getpid() == task || getppid() == task))
        courier_send(
            &(struct notice){.max_rss = usage_since((struct usage){{0}}).value[USAGE_PEAK]}, -1);
}
