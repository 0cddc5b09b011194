/* The exact clock of a wrapped call. */
#ifndef MPIACCT_PMPI_BACKEND_STOPWATCH_H
#define MPIACCT_PMPI_BACKEND_STOPWATCH_H

#include "common/clock.h"

#pragma GCC visibility push(hidden)

extern struct clocks {
    uint64_t ns_per_cycle; /* times 2^32 */
    uint64_t span; /* cycles that we extrapolate over; 0 if the counter is not to be trusted */
} clocks;

/* CLOCK_MONOTONIC, at the cost of one read of the cycle counter. Each thread has its own. */
struct stopwatch {
    uint64_t cycles;
    uint64_t ns;
};

/* Call these a while apart, before a stopwatch is read: they measure the counter's rate. */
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

/* Waits for the instructions before it, which the counter's reading would otherwise overtake. */
static inline void drain_pipeline(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#else
    __asm__ volatile("isb");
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

#endif
