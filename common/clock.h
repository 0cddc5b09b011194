/* Units of time, and the kernel's clocks as integers. */
#ifndef MPIACCT_COMMON_CLOCK_H
#define MPIACCT_COMMON_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define US_PER_S UINT64_C(1000000)

enum { S_PER_MINUTE = 60, S_PER_HOUR = 60 * S_PER_MINUTE, S_PER_DAY = 24 * S_PER_HOUR };

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t wall_us(void)
{
    return clock_ns(CLOCK_REALTIME) / NS_PER_US;
}

static inline uint64_t timeval_us(struct timeval time)
{
    return (uint64_t)time.tv_sec * US_PER_S + (uint64_t)time.tv_usec;
}

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The time from start to end, which is never negative. */
static inline uint64_t elapsed(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

#endif
