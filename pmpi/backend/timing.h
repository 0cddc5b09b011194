/* One thread's MPI time, right to 1% without reading an exact clock on every call.
 *
 * docs/counting.md gives the method. This module only does the arithmetic, on times that it is
 * given, so that tests can run it against a known truth. */
#ifndef MPIACCT_PMPI_BACKEND_TIMING_H
#define MPIACCT_PMPI_BACKEND_TIMING_H

#include <stdbool.h>

#include "common/ledger.h"

/* Which of one function's calls are timed: one at random out of each block of calls. */
struct sampler {
    int32_t countdown; /* untimed calls before the next sample */
    uint32_t block;    /* the size of that sample's block, less 1 */
    uint32_t rest;     /* the calls of that block that follow the sample */
    uint32_t usual_gap;
    uint64_t last_sample;
    uint64_t epoch_start;
    uint64_t epoch_calls;
};

struct timing {
    struct ledger_thread *sheet;
    uint64_t exact_until; /* every call is timed until then */
    uint32_t wary_calls;  /* and for this many calls */
    uint32_t overhead;    /* see overhead.h */
    uint64_t tick_ns;
    uint64_t few_ticks_until;
    uint64_t random;
    uint64_t long_end;    /* of the last long delay */
    uint64_t unseen_ns;   /* of those like it that no tick has shown, on average */
    bool long_calls;      /* the last long delay that we could place was in a call */
    bool gap_is_measured; /* the previous call was timed */
    bool eager; /* it has sampled, within its credit of doubt, and so samples short bursts too */
    /* The call that is being timed, or was last. */
    uint32_t stands_for; /* untimed calls */
    struct sampler *sampler;
    struct ledger_cell *cell;
    uint64_t unsettled_end; /* when it returned, or 0 once that is accounted for */
};

/* tick_ns is the length of the kernel's tick, or 0 to time every call. */
void timing_start(struct timing *timing, struct ledger_thread *sheet, uint64_t now,
                  uint64_t tick_ns, uint32_t overhead);

/* Whether the next call must be timed, whatever its sampler says. */
static inline bool timing_is_exact(const struct timing *timing)
{
    return timing->wary_calls > 0 || timing->sheet->counted_until < timing->exact_until;
}

/* For a call that cannot simply count down: the previous one was timed, all must be, its turn has
 * come, or the kernel's tick has changed since the previous one returned. Accounts for the time up
 * to its entry, and returns whether to time it. */
bool timing_enter(struct timing *timing, struct sampler *sampler, uint64_t now, bool ticked);

void timing_settle(struct timing *timing);

/* Ends a timed call. Whatever we do after reading the clock would pass for the program's time, so a
 * short call's accounting waits for the next call. */
static inline void timing_end(struct timing *timing, uint64_t now, struct ledger_cell *cell)
{
    enum { SHORT_NS = 10000 };

    timing->cell = cell;
    timing->unsettled_end = now;
    if (__builtin_expect(now - timing->sheet->counted_until > SHORT_NS, 0))
        timing_settle(timing);
}

/* Accounts for the time up to the return of an untimed call during which the tick changed. */
void timing_end_ticked(struct timing *timing, uint64_t now, struct ledger_cell *cell);

#endif
