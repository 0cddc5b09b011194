/* Runs empty calls with a known gap between them through the real wrappers' code, on a thread that
 * the ledger does not know, and sees how much longer the gap comes out. */
#include "pmpi/backend/overhead.h"

#include "pmpi/backend/call.h"
#include "pmpi/memory.h"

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

__attribute__((noinline)) static void call_nothing(void)
{
    const struct call call = call_enter(FN_NONE);

    __asm__ volatile("" ::: "memory"); /* as the library's function would be to the compiler */
    call_leave_sized(call, 0);
}

/* The part of the work that lies outside its readings. */
static uint64_t time_margins(struct thread *thread)
{
    uint64_t start = stopwatch_read(&thread->watch);

    for (int i = 0; i < CALLS; i++)
        start += work(thread);
    return elapsed(start, stopwatch_read(&thread->watch));
}

/* The gaps as we estimate them, less the work between its readings. */
static uint64_t time_gaps(struct thread *thread)
{
    struct ledger_thread sheet = {0};
    uint64_t worked = 0;
    const uint64_t start = stopwatch_read(&thread->watch);

    timing_start(&thread->timing, &sheet, start, NS_PER_MS, 0);
    thread->samplers[FN_NONE] =
        (struct sampler){.block = BLOCK - 1, .last_sample = start, .epoch_start = start};
    thread->gate = GATE_SHUT;
    for (int i = 0; i < CALLS; i++) {
        call_nothing();
        worked += work(thread);
    }
    thread->gate = GATE_SHUT;
    call_nothing();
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

uint32_t overhead_measure(void)
{
    struct thread *const thread = memory_map(sizeof *thread);
    struct ledger_cell cell = {0};
    uint64_t excess[ROUNDS];

    if (!thread)
        return 0;
    thread->tick_words = &tick_still;
    thread->cells[FN_NONE][0] = &cell;
    this_thread = thread;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t known = time_margins(thread);
        excess[round] = elapsed(known, time_gaps(thread));
    }
    this_thread = NULL;
    munmap(thread, sizeof *thread);
    /* Rounded up, and two more, which centres the errors of bench/accuracy. */
    return (uint32_t)((median(excess) + CALLS - 1) / CALLS + 2);
}
