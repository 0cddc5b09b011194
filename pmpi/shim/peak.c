/* Reports a task's peak memory as it exits. slurmstepd keeps that figure to itself, and the plugin
 * can work it out only for some tasks. The task's children report too, since a shell may end by
 * _exit, which runs no destructor. */
#include <sys/resource.h>
#include <unistd.h>

#include "pmpi/courier.h"

__attribute__((destructor)) static void report_peak(void)
{
    const pid_t task = (pid_t)courier_number("SLURM_TASK_PID");
    struct rusage own;
    struct rusage children;

    if (!task || (getpid() != task && getppid() != task) || getrusage(RUSAGE_SELF, &own) != 0 ||
        getrusage(RUSAGE_CHILDREN, &children) != 0)
        return;
    const long kib = own.ru_maxrss > children.ru_maxrss ? own.ru_maxrss : children.ru_maxrss;
    struct notice notice = {.max_rss = (uint64_t)kib * 1024};
    courier_send(&notice, -1);
}
