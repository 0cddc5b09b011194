/* The two clocks of a wrapped call. Neither makes a system call. */
#ifndef MPIACCT_PMPI_BACKEND_STOPWATCH_H
#define MPIACCT_PMPI_BACKEND_STOPWATCH_H

#include "common/clock.h"

#pragma GCC visibility push(hidden)

extern struct clocks {
    int (*get_time)(clockid_t, struct timespec *); /* the vDSO's, without libc's wrapper */
    uint64_t ns_per_cycle;                         /* times 2^32 */
    uint64_t span; /* cycles that we extrapolate over; 0 if the counter is not to be trusted */
} clocks;

/* CLOCK_MONOTONIC, at the cost of one read of the cycle counter. Each thread has its own. */
struct stopwatch {
    uint64_t cycles;
    uint64_t ns;
};

/* Call these a while apart, before either clock is read: they measure the counter's rate. */
void clocks_begin(void);
void clocks_calibrate(void);

uint64_t stopwatch_reset(struct stopwatch *watch);

#pragma GCC visibility pop

static inline uint64_t read_cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#endif
}

/* It asks the kernel again every few milliseconds, and whenever the counter has gone back. */
static inline uint64_t stopwatch_read(struct stopwatch *watch)
{
    const uint64_t cycles = read_cycles() - watch->cycles;

    if (__builtin_expect(cycles >= clocks.span, 0))
        return stopwatch_reset(watch);
    return watch->ns + (cycles * clocks.ns_per_cycle >> 32);
}

/* A number that changes with each of the kernel's ticks, 1 to 10 ms apart. It costs a third
 * as much as the cycle counter. */
static inline uint64_t read_tick(void)
{
    struct timespec now;

    clocks.get_time(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec;
}

#endif
