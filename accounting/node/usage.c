#include "accounting/node/usage.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"

struct metrics usage_between(const struct rusage *before, const struct rusage *after)
{
    const struct usage first = usage_from(before);
    const struct usage last = usage_from(after);
    struct metrics usage = {0};

    for (size_t i = 0; i < USAGE_PEAK; i++)
        metrics_set(&usage, usage_metrics[i], elapsed(first.value[i], last.value[i]));
    if (last.value[USAGE_PEAK] > first.value[USAGE_PEAK])
        metrics_set(&usage, METRIC_MAX_RSS, last.value[USAGE_PEAK]);
    return usage;
}

struct metrics usage_of_exited_child(pid_t pid)
{
    siginfo_t info = {0};
    struct rusage usage;

    /* The system call has a fifth argument that libc's waitid leaves out. */
    if (syscall(SYS_waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT, &usage) != 0 ||
        info.si_pid != pid)
        return (struct metrics){0};
    return usage_between(&(struct rusage){0}, &usage);
}

struct metrics usage_of_process(pid_t pid)
{
    /* In proc(5)'s numbers: the state follows the name, and then come the process's own user and
     * system time and its children's. */
    enum { STATE = 3, USER = 14, CHILDREN_USER = 16, CHILDREN_SYSTEM = 17 };
    const uint64_t us_per_tick = US_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    struct metrics usage = {0};
    char text[1024] = "";
    uint64_t ticks;

    snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
    FILE *const file = fopen(text, "re");
    if (!file)
        return usage;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);

    char *rest = strrchr(text, ')');
    strsep(&rest, " ");
    for (int field = STATE; rest && field <= CHILDREN_SYSTEM; field++)
        if (text_to_number(strsep(&rest, " "), UINT64_MAX / us_per_tick, &ticks) && field >= USER)
            metrics_add(&usage,
                        field == USER || field == CHILDREN_USER ? METRIC_USER_CPU
                                                                : METRIC_SYSTEM_CPU,
                        ticks * us_per_tick);
    return usage;
}

void usage_raise(struct metrics *rank, const struct metrics *process, const struct usage *earlier)
{
    for (size_t i = 0; i < USAGE_PEAK; i++) {
        const enum metric metric = usage_metrics[i];
        const uint64_t value = elapsed(earlier->value[i], process->value[metric]);
        if (metrics_has(process, metric) && value >= rank->value[metric])
            metrics_set(rank, metric, value);
    }
}
