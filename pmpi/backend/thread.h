/* What each thread keeps to itself, so that a wrapped call needs no lock. */
#ifndef MPIACCT_PMPI_BACKEND_THREAD_H
#define MPIACCT_PMPI_BACKEND_THREAD_H

#include "pmpi/backend/abi.h"
#include "pmpi/backend/stopwatch.h"
#include "pmpi/backend/table.h"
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

ALWAYS_INLINE enum function_kind function_kind(enum function function)
{
    static const uint8_t kinds[FUNCTION_COUNT] = {
#define X(name, kind) [FN_##name] = FUNCTION_##kind,
        FUNCTIONS(X)
#undef X
    };
    return kinds[function];
}

const char *function_name(enum function function);

/* No tick is this. */
#define GATE_SHUT UINT64_C(0)

/* The cell that a function used last, and the sizes that it is for. While the branch on these is
 * predicted, the counters' address does not wait for the size to be worked out. */
struct recent_cell {
    uint64_t least;
    uint64_t sizes;
    struct ledger_cell *cell;
};

/* Kept beside the cells, so that the program can read them in constant time. */
struct totals {
    uint64_t messages;
    uint64_t sent[FUNCTION_FILE + 1];
    uint64_t received[FUNCTION_FILE + 1];
    uint64_t internal_sent;
    uint64_t internal_messages;
};

enum { ROUTES = 64, TYPE_BITS = 6, MAX_REGION_DEPTH = 32 };

/* See routes.h. */
struct route {
    uintptr_t handle;
    struct ledger_peer *peer;
    _Alignas(16) int rank; /* the padding makes an index a shift */
};

/* See handles.h. */
struct known_type {
    uintptr_t handle;
    uint64_t size;
};

struct region_stack {
    unsigned depth;
    unsigned ignored; /* those begun beyond a limit */
    struct ledger_region *open[MAX_REGION_DEPTH];
    struct table by_name;
};

struct thread {
    /* A call enters on the fast path while the tick equals gate, and leaves on it while the tick
     * equals exit_gate. During a call, gate is that call's stack address. */
    uint64_t gate;
    uint64_t exit_gate;
    uintptr_t return_address; /* of that call */
    const struct tick_words *tick_words;
    uint64_t tick; /* as the slow path last saw it */
    bool timed;    /* the call that the thread is in */
    struct timing timing;
    struct totals totals;
    struct stopwatch watch;
    struct ledger_cell *spill; /* for all that finds the ledger full */
    void *scratch;             /* see batch.c */

    struct table peers; /* by world rank plus 1 */
    struct ledger_peer *peer_room;
    unsigned peers_used;
    struct ledger_peer *unknown_peer;
    struct route routes[ROUTES];
    struct known_type types[1 << TYPE_BITS];

    /* Non-blocking collectives, for internal.h. */
    int open_collectives;
    struct ledger_cell *last_collective;

    struct region_stack regions;
    struct thread *next;
    bool taken;
    struct sampler samplers[FUNCTION_COUNT];
    struct recent_cell recent[FUNCTION_COUNT];
    uint64_t size_classes[FUNCTION_COUNT]; /* a bit for each cell that there is */
    struct ledger_cell *cells[FUNCTION_COUNT][SIZE_CLASSES];
};

/* NULL until the thread's first counted call. */
extern _Thread_local struct thread *this_thread __attribute__((tls_model("initial-exec")));

/* Call once, when the ledger is open. Without tick_words, every call is timed. */
bool threads_start(const struct tick_words *tick_words, uint32_t overhead);

/* The start of the list of all threads' states, which only grows. */
struct thread *threads_first(void);

/* Call before a second thread makes its first request. */
void requests_share(void);

/* Gives the calling thread its state, or returns NULL. */
struct thread *thread_adopt(void);

__attribute__((cold)) struct ledger_cell *
thread_add_cell(struct thread *thread, enum function function, unsigned size_class);

/* As thread_find_cell, and makes it the function's recent one. */
struct ledger_cell *thread_recall_cell(struct thread *thread, enum function function,
                                       uint64_t bytes);

#pragma GCC visibility pop

ALWAYS_INLINE unsigned size_class_of(uint64_t bytes)
{
    const unsigned bits = 63U ^ (unsigned)__builtin_clzll(bytes << 1 | 1);
    return bits < SIZE_CLASSES ? bits : SIZE_CLASSES - 1;
}

/* Makes the cell if there is none. */
ALWAYS_INLINE struct ledger_cell *thread_find_cell(struct thread *thread, enum function function,
                                                   uint64_t bytes)
{
    const unsigned size_class = size_class_of(bytes);
    struct ledger_cell *const cell = thread->cells[function][size_class];

    return likely(cell) ? cell : thread_add_cell(thread, function, size_class);
}

ALWAYS_INLINE struct ledger_cell *thread_cell(struct thread *thread, enum function function,
                                              uint64_t bytes)
{
    const struct recent_cell *const recent = &thread->recent[function];

    if (likely(bytes - recent->least < recent->sizes))
        return recent->cell;
    return thread_recall_cell(thread, function, bytes);
}

#endif
