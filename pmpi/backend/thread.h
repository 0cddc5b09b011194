/* What each thread keeps to itself, so that a wrapped call needs no lock. */
#ifndef MPIACCT_PMPI_BACKEND_THREAD_H
#define MPIACCT_PMPI_BACKEND_THREAD_H

#include "pmpi/backend/abi.h"
#include "pmpi/backend/stopwatch.h"
#include "pmpi/backend/tick.h"
#include "pmpi/backend/timing.h"

#pragma GCC visibility push(hidden)

enum function {
    FN_NONE,
#define X(name, kind) FN_##name,
    FUNCTIONS(X)
#undef X
        FUNCTION_COUNT
};

/* The gate is 0 while the next call may take the fast path, GATE_SHUT while it may not, and
 * otherwise the stack address of the call that the thread is in. */
#define GATE_SHUT ((uintptr_t)1)

/* The cell that a function used last, and the sizes that it is for. While the branch on these is
 * predicted, the counters' address does not wait for the size to be worked out. */
struct recent_cell {
    uint64_t least;
    uint64_t sizes;
    struct ledger_cell *cell;
};

struct thread {
    uintptr_t gate;
    const volatile struct tick_words *tick_words;
    uint64_t tick; /* as of the last untimed call */
    struct timing timing;
    struct stopwatch watch;
    struct ledger_cell *spill; /* for all that finds the ledger full */
    void *scratch;             /* see batch.c */
    struct thread *next;
    bool taken;
    struct sampler samplers[FUNCTION_COUNT];
    struct recent_cell recent[FUNCTION_COUNT];
    struct ledger_cell *cells[FUNCTION_COUNT][SIZE_CLASSES];
};

/* NULL until the thread's first counted call. */
extern _Thread_local struct thread *this_thread __attribute__((tls_model("initial-exec")));

/* Call once, when the ledger is open. */
bool threads_start(bool time_every_call, uint32_t overhead);

/* Gives the calling thread its state, or returns NULL. */
struct thread *thread_adopt(void);

struct ledger_cell *thread_find_cell(struct thread *thread, enum function function, uint64_t bytes);

#pragma GCC visibility pop

ALWAYS_INLINE struct ledger_cell *thread_cell(struct thread *thread, enum function function,
                                              uint64_t bytes)
{
    const struct recent_cell *const recent = &thread->recent[function];

    if (likely(bytes - recent->least < recent->sizes))
        return recent->cell;
    return thread_find_cell(thread, function, bytes);
}

#endif
