#include "pmpi/backend/call.h"

#include "pmpi/backend/caller.h"
#include "pmpi/backend/internal.h"
#include "pmpi/backend/window.h"

static void enter(struct thread *thread, enum function function, uintptr_t frame)
{
    const uint64_t now = stopwatch_read(&thread->watch);
    const uint64_t tick = tick_read(thread->tick_words);

    thread->timed =
        timing_enter(&thread->timing, &thread->samplers[function], now, tick != thread->tick);
    thread->tick = tick;
    thread->gate = frame;
    thread->exit_gate = thread->timed ? GATE_SHUT : tick;
    thread->timing.sheet->open_call = function;
    /* The function's name must be in the ledger in case this call is the last. */
    if (unlikely(!thread->cells[function][0]))
        thread_find_cell(thread, function, 0);
    if (unlikely(internal_is_on) && thread->timed)
        internal_enter(thread, function);
}

/* Whether the call that the gate names is still under way, further up this stack. */
__attribute__((no_sanitize("address", "thread"))) static bool
is_within_call(const struct thread *thread, uintptr_t frame)
{
    enum { SAME_STACK = 1 << 20 };

    if (frame >= thread->gate)
        return false;
#if defined(__x86_64__)
    if (thread->gate - frame < SAME_STACK) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return ((const uintptr_t *)thread->gate)[-1] == thread->return_address;
#endif
    return true;
}

struct thread *call_enter_slowly(enum function function, uintptr_t frame, uintptr_t return_address)
{
    struct thread *thread = this_thread;

    if (unlikely(!thread)) {
        if (caller_is_library(return_address) || !window_is_open() || !(thread = thread_adopt()))
            return NULL;
    } else if (unlikely(thread->timing.sheet->open_call != FN_NONE)) {
        if (caller_is_library(return_address))
            return NULL;
        if (is_within_call(thread, frame)) {
            /* Counted in advance, since nothing else will tell if it never returns. */
            thread_find_cell(thread, function, 0)->calls++;
            thread->exit_gate = GATE_SHUT;
            return thread;
        }
        /* An error handler has left the outer call by longjmp or an exception. */
        thread_find_cell(thread, thread->timing.sheet->open_call, 0)->calls++;
        if (internal_is_on)
            internal_leave(thread, FN_NONE, NULL);
        thread->timing.gap_is_measured = true;
        thread->timing.sampler = NULL;
    }
    thread->return_address = return_address;
    enter(thread, function, frame);
    return thread;
}

static void leave_untimed(struct thread *thread, struct ledger_cell *cell)
{
    const uint64_t tick = tick_read(thread->tick_words);

    if (tick != thread->tick)
        timing_end_ticked(&thread->timing, stopwatch_read(&thread->watch), cell);
    thread->tick = thread->exit_gate = tick;
    thread->gate = timing_is_exact(&thread->timing) ? GATE_SHUT : tick;
}

void call_leave_slowly(struct ledger_cell *cell, enum function function, uintptr_t frame)
{
    struct thread *const thread = this_thread;

    if (unlikely(call_is_nested((struct call){thread, function, frame}))) {
        thread_find_cell(thread, function, 0)->calls--;
        return;
    }
    thread->timing.sheet->open_call = FN_NONE;
    if (unlikely(!thread->timed)) {
        leave_untimed(thread, cell);
        return;
    }
    if (unlikely(internal_is_on))
        internal_leave(thread, function, cell);
    thread->gate = GATE_SHUT;
    drain_pipeline();
    timing_end(&thread->timing, stopwatch_read(&thread->watch), cell);
}
