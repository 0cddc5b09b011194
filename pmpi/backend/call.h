/* Entering and leaving a wrapped call. What is inline here is the fast path. */
#ifndef MPIACCT_PMPI_BACKEND_CALL_H
#define MPIACCT_PMPI_BACKEND_CALL_H

#include "pmpi/backend/thread.h"

#pragma GCC visibility push(hidden)

enum call_mode {
    CALL_UNTIMED,
    CALL_TIMED,
    CALL_NESTED,  /* from a callback: counted, but its time stays with the outer call */
    CALL_IGNORED, /* the library's own, or outside the window */
};

struct call {
    struct thread *thread;
    enum function function;
    enum call_mode mode;
};

enum call_mode call_enter_slowly(enum function function, uintptr_t frame, uintptr_t return_address);
void call_leave_slowly(struct thread *thread, enum function function, enum call_mode mode,
                       struct ledger_cell *cell);

#pragma GCC visibility pop

ALWAYS_INLINE struct call call_enter(enum function function)
{
    struct thread *const thread = this_thread;
    const uintptr_t frame = (uintptr_t)__builtin_dwarf_cfa();

    if (likely(thread && !thread->gate && thread->samplers[function].countdown > 0 &&
               tick_read(thread->tick_words) == thread->tick)) {
        thread->samplers[function].countdown--;
        thread->gate = frame;
        thread->return_address = (uintptr_t)__builtin_return_address(0);
        thread->timing.sheet->open_call = function;
        return (struct call){thread, function, CALL_UNTIMED};
    }
    const enum call_mode mode =
        call_enter_slowly(function, frame, (uintptr_t)__builtin_return_address(0));
    return (struct call){this_thread, function, mode};
}

/* Declares `call`, or returns what pass_through does if the call is not to be counted. */
#define ENTER(name, pass_through)                   \
    const struct call call = call_enter(FN_##name); \
    if (unlikely(call.mode == CALL_IGNORED))        \
    return pass_through

/* Counts the call in cell, which also gets its time. */
ALWAYS_INLINE void call_leave(struct call call, struct ledger_cell *cell)
{
    cell->calls++;
    if (likely(call.mode == CALL_UNTIMED &&
               tick_read(call.thread->tick_words) == call.thread->tick)) {
        call.thread->timing.sheet->open_call = FN_NONE;
        call.thread->gate = 0;
    } else {
        call_leave_slowly(call.thread, call.function, call.mode, cell);
    }
}

/* Leaves a call that has no bytes of its own, in the size class of those that it dealt with. */
ALWAYS_INLINE void call_leave_sized(struct call call, uint64_t bytes)
{
    call_leave(call, thread_cell(call.thread, call.function, bytes));
}

#endif
