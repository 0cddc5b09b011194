/* Preloaded under callgrind, it gives a clock that runs as much slower as the program does, and
 * stands while the program has no core. mpiacct then sees the program's usual rate of calls, and
 * times as many of them as it usually does.
 *
 * With SKIP_PAUSES set, it also leaves out callgrind's own pauses, and any of the program's. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

enum { SLOWDOWN = 60, PAUSE_NS = 60000 };

static uint64_t skip_pauses(uint64_t ns)
{
    static _Thread_local uint64_t last;
    static _Thread_local uint64_t skipped;

    if (ns - last > PAUSE_NS && getenv("SKIP_PAUSES"))
        skipped += ns - last - PAUSE_NS;
    last = ns;
    return ns - skipped;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, time);
    const uint64_t ns =
        skip_pauses(((uint64_t)time->tv_sec * NS_PER_S + (uint64_t)time->tv_nsec) / SLOWDOWN);
    *time = (struct timespec){100 + (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    return 0;
}

/* Without its clock source, mpiacct does not use the cycle counter. */
int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    errno = ENOENT;
    return strstr(path, "/clocksource/") ? -1 : openat(AT_FDCWD, path, flags, mode);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
