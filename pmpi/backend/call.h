/* Entering and leaving a wrapped call. What is inline here is the fast path. */
#ifndef MPIACCT_PMPI_BACKEND_CALL_H
#define MPIACCT_PMPI_BACKEND_CALL_H

#include "pmpi/backend/thread.h"

#pragma GCC visibility push(hidden)

struct call {
    struct thread *thread; /* NULL if the call is the library's own, or outside the window */
    enum function function;
    uintptr_t frame;
};

struct thread *call_enter_slowly(enum function function, uintptr_t frame, uintptr_t return_address);
void call_leave_slowly(struct ledger_cell *cell, enum function function, uintptr_t frame);

#pragma GCC visibility pop

ALWAYS_INLINE struct call call_enter(enum function function)
{
    struct thread *const thread = this_thread;
    const uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();

    if (likely(thread) && likely(tick_read(thread->tick_words) == thread->gate) &&
        likely(--thread->samplers[function].countdown >= 0)) {
        thread->gate = frame;
        thread->return_address = (uintptr_t)__builtin_return_address(0);
        thread->timing.sheet->open_call = function;
        return (struct call){thread, function, frame};
    }
    return (struct call){call_enter_slowly(function, frame, (uintptr_t)__builtin_return_address(0)),
                         function, frame};
}

/* Declares `call`, or returns what pass_through does if the call is not to be counted. */
#define ENTER(name, pass_through)                   \
    const struct call call = call_enter(FN_##name); \
    if (unlikely(!call.thread))                     \
    return pass_through

/* A call from a callback is counted, but its time stays with the outer call. */
ALWAYS_INLINE bool call_is_nested(struct call call)
{
    return call.frame != call.thread->gate;
}

/* Counts the call in cell, which also gets its time. */
ALWAYS_INLINE void call_leave(struct call call, struct ledger_cell *cell)
{
    const uint64_t tick = tick_read(call.thread->tick_words);

    cell->calls++;
    if (likely(tick == call.thread->exit_gate)) {
        call.thread->timing.sheet->open_call = FN_NONE;
        call.thread->gate = tick;
    } else {
        call_leave_slowly(cell, call.function, call.frame);
    }
}

ALWAYS_INLINE struct ledger_cell *call_cell(struct call call, uint64_t bytes)
{
    /* This one is made as the function is first entered. */
    if (__builtin_constant_p(bytes) && bytes == 0)
        return call.thread->cells[call.function][0];
    return thread_cell(call.thread, call.function, bytes);
}

/* Leaves a call that has no bytes of its own, in the size class of those that it dealt with. */
ALWAYS_INLINE void call_leave_sized(struct call call, uint64_t bytes)
{
    call_leave(call, call_cell(call, bytes));
}

#endif
