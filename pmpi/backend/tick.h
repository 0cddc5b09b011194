/* The kernel's tick, for the price of a load from memory.
 *
 * Every process has the kernel's time data mapped, for the vDSO to read. CLOCK_MONOTONIC_COARSE is
 * two words in there, which change every 1 to 10 ms. Asking the vDSO for them twice a call would
 * double our cost, so we read them ourselves. */
#ifndef MPIACCT_PMPI_BACKEND_TICK_H
#define MPIACCT_PMPI_BACKEND_TICK_H

#include <stdint.h>

struct tick_words {
    uint64_t seconds;
    uint64_t nanoseconds;
};

/* Words that never change. */
extern const struct tick_words tick_still;

/* No layout is assumed: the words are those that agree with the clock. Returns NULL if none do,
 * as in a time namespace, and under Valgrind's memcheck. */
const struct tick_words *tick_find(void);

/* In nanoseconds. */
uint64_t tick_length(void);

/* A number that changes with each tick, and is never 0. The words are not volatile, which would
 * cost instructions, so only a call that the compiler cannot see into makes it read them again. */
static inline uint64_t tick_read(const struct tick_words *words)
{
    return words->seconds << 32 | words->nanoseconds;
}

#endif
