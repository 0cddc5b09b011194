/* Runs empty calls with a known gap between them through the real wrappers' code, on a thread that
 * the ledger does not know, and sees how much longer the gap comes out. */
#include "pmpi/backend/overhead.h"

#include "pmpi/backend/call.h"
#include "pmpi/backend/memory.h"

enum { ROUNDS = 5, CALLS = 256, BLOCK = 16 };

/* Long enough for the branch predictor to forget the call before it, as a program's work is.
 * Returns the time between its two readings of the clock. */
__attribute__((noinline)) static uint64_t work(struct thread *thread)
{
    drain_pipeline();
    const uint64_t start = stopwatch_read(&thread->watch);
    for (int i = 0; i < 100; i++)
        __asm__ volatile("");
    drain_pipeline();
    return stopwatch_read(&thread->watch) - start;
}

typedef int callee(int, int, int, int, int, int);

static int do_nothing(int a, int b, int c, int d, int e, int f)
{
    return a + b + c + d + e + f;
}

/* Like a real wrapper, it keeps six arguments, and is called and calls through pointers. */
static int wrap_nothing(int a, int b, int c, int d, int e, int f)
{
    static callee *volatile const real_function = do_nothing;
    const struct call call = call_enter(FN_NONE);
    const int result = real_function(a, b, c, d, e, f);

    call_leave_sized(call, 0);
    return result;
}

static callee *volatile const wrapper = wrap_nothing;

/* The part of the work that lies outside its readings. */
static uint64_t time_margins(struct thread *thread)
{
    uint64_t start = stopwatch_read(&thread->watch);

    for (int i = 0; i < CALLS; i++)
        start += work(thread);
    return elapsed(start, stopwatch_read(&thread->watch));
}

/* The gaps as we estimate them, less the work between its readings. */
static uint64_t time_gaps(struct thread *thread, bool always)
{
    struct ledger_thread sheet = {0};
    uint64_t worked = 0;
    const uint64_t start = stopwatch_read(&thread->watch);

    timing_start(&thread->timing, &sheet, start, always, (struct overhead){0});
    thread->samplers[FN_NONE] =
        (struct sampler){.block = BLOCK - 1, .last_sample = start, .epoch_start = start};
    thread->gate = GATE_SHUT;
    for (int i = 0; i < CALLS; i++) {
        wrapper(0, 0, 0, 0, 0, 0);
        worked += work(thread);
    }
    thread->gate = GATE_SHUT;
    wrapper(0, 0, 0, 0, 0, 0);
    thread->timing.sheet = NULL;
    return elapsed(worked, (uint64_t)((int64_t)(sheet.counted_until - start) - sheet.mpi_ns));
}

static uint64_t median(uint64_t values[ROUNDS])
{
    for (int i = 0; i <= ROUNDS / 2; i++)
        for (int k = i + 1; k < ROUNDS; k++)
            if (values[k] < values[i]) {
                const uint64_t less = values[k];
                values[k] = values[i];
                values[i] = less;
            }
    return values[ROUNDS / 2];
}

struct overhead overhead_measure(void)
{
    static const struct tick_words still;
    struct thread *const thread = memory_map(sizeof *thread);
    struct ledger_cell cell = {0};
    uint64_t exact[ROUNDS];
    uint64_t sampled[ROUNDS];

    if (!thread)
        return (struct overhead){0};
    thread->tick_words = &still;
    thread->cells[FN_NONE][0] = &cell;
    this_thread = thread;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t known = time_margins(thread);
        exact[round] = elapsed(known, time_gaps(thread, true));
        sampled[round] = elapsed(known, time_gaps(thread, false));
    }
    this_thread = NULL;
    munmap(thread, sizeof *thread);
    return (struct overhead){(uint32_t)(median(exact) / CALLS),
                             (uint32_t)(median(sampled) / CALLS)};
}
