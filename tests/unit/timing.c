/* The estimate of MPI time against the truth, on a made-up clock. */
#include "tests/unit/unit.h"

#include "common/clock.h"
#include "pmpi/backend/timing.h"

#define RUN_NS (5 * NS_PER_S)

enum { FUNCTIONS = 3, SEEDS = 3, LOOPS = 20 };

#define USUAL_TICK_NS (4 * NS_PER_MS)
#define SLOWEST_TICK_NS (10 * NS_PER_MS)

static uint64_t tick_ns;

struct run {
    struct timing timing;
    struct ledger_thread sheet;
    struct ledger_cell cell;
    struct sampler samplers[FUNCTIONS];
    uint64_t seed;
    uint64_t now;
    uint64_t tick;
    bool shut;
    uint64_t truth;
    uint64_t calls;
    uint64_t timed;
};

/* The gap before a call, then the call, taking the same turns as a wrapper. */
static void call(struct run *run, int function, uint64_t gap, uint64_t length)
{
    struct sampler *const sampler = &run->samplers[function];
    bool timed = false;

    run->now += gap;
    if (run->shut || sampler->countdown == 0 || run->now / tick_ns != run->tick)
        timed = timing_enter(&run->timing, sampler, run->now, run->now / tick_ns != run->tick);
    else
        sampler->countdown--;
    run->tick = run->now / tick_ns;

    run->now += length;
    if (timed)
        timing_end(&run->timing, run->now, &run->cell);
    else if (run->now / tick_ns != run->tick)
        timing_end_ticked(&run->timing, run->now, &run->cell);
    run->tick = run->now / tick_ns;
    run->shut = timed || timing_is_exact(&run->timing);
    run->truth += length;
    run->timed += timed;
    run->calls++;
}

/* Returns the greatest share of calls that were timed. */
static double check(void (*program)(struct run *))
{
    double share = 0;

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct run run = {.seed = seed, .shut = true};
        const uint64_t start = run.now = 100 * NS_PER_S + random_below(&run.seed, NS_PER_S);
        timing_start(&run.timing, &run.sheet, start, tick_ns, 0);
        while (run.now - start < RUN_NS)
            program(&run);
        timing_enter(&run.timing, &run.samplers[0], run.now, false);

        const uint64_t allowed = (run.now - start) / 100;
        assert_in_range(run.sheet.mpi_ns, elapsed(allowed, run.truth), run.truth + allowed);
        if ((double)run.timed / (double)run.calls > share)
            share = (double)run.timed / (double)run.calls;
    }
    return share;
}

static uint64_t below(struct run *run, uint64_t bound)
{
    return random_below(&run->seed, bound);
}

/* A delay of up to ns, once in so many times. */
static uint64_t rarely(struct run *run, uint64_t times, uint64_t ns)
{
    return below(run, times) == 0 ? below(run, ns) : 0;
}

static void slow_calls(struct run *run)
{
    call(run, 0, 30 + below(run, 30 * NS_PER_US), below(run, 10 * NS_PER_US));
}

static void slow_bursts(struct run *run)
{
    for (int i = 0; i < 50; i++)
        call(run, 0, 0, 100);
    call(run, 1, below(run, 3 * NS_PER_MS), below(run, NS_PER_MS));
}

static void fast_calls(struct run *run)
{
    call(run, 0, 30 + below(run, 200), 100 + below(run, 200));
}

static void halo_exchange(struct run *run)
{
    for (int i = 0; i < 52; i++)
        call(run, i / 26, i == 0 ? 20 * NS_PER_US : 0, 60);
    call(run, 2, 0, below(run, 10 * NS_PER_US));
}

static void rare_long_delays(struct run *run)
{
    call(run, 0, 150 + rarely(run, 500000, NS_PER_S / 2), 150 + rarely(run, 500000, NS_PER_S / 2));
}

static uint64_t delay_ns;
static uint64_t delay_times;

static void delays_in_calls(struct run *run)
{
    call(run, 0, 300, 300 + rarely(run, delay_times, delay_ns));
}

static void delays_between_calls(struct run *run)
{
    call(run, 0, 300 + rarely(run, delay_times, delay_ns), 300);
}

static void delays_on_both_sides(struct run *run)
{
    call(run, 0, 300 + rarely(run, delay_times, delay_ns),
         300 + rarely(run, delay_times, delay_ns));
}

static void changing_phases(struct run *run)
{
    const uint64_t scale = UINT64_C(100) << below(run, 14);

    for (uint64_t i = below(run, 100000); i > 0; i--)
        call(run, 0, 0, 200);
    for (const uint64_t end = run->now + 20 * NS_PER_MS; run->now < end;)
        call(run, 0, scale, below(run, 2 * scale));
}

static void fast_phase(struct run *run)
{
    for (int i = 0; i < 100000; i++)
        fast_calls(run);
}

static void bursts_after_a_fast_phase(struct run *run)
{
    if (run->calls == 0)
        fast_phase(run);
    slow_bursts(run);
}

static void bursts_among_fast_phases(struct run *run)
{
    fast_phase(run);
    for (uint64_t i = below(run, 100); i > 0; i--)
        slow_bursts(run);
}

static uint64_t burst_calls;
static uint64_t calls_between;
static bool wait_first;

/* A delay shorter than a tick, and soon after it a longer one on the other side. */
static void close_delays(struct run *run)
{
    const uint64_t longer = tick_ns + below(run, tick_ns / 4);

    if (run->calls == 0)
        fast_phase(run);
    for (uint64_t i = 0; i < burst_calls; i++)
        call(run, 1, 50, 200);
    call(run, 1, wait_first ? 50 : delay_ns, wait_first ? delay_ns : 200);
    for (uint64_t i = 0; i < calls_between; i++)
        call(run, 1, 50, 200);
    call(run, 1, wait_first ? longer : 50, wait_first ? 200 : longer);
}

/* A loop of a few parts, each of which repeats one call. */
static struct part {
    int function;
    uint64_t calls;
    uint64_t gap;
    uint64_t length;
} parts[6];
static uint64_t part_count;

/* From least to 2^doublings times that, with each power of two as likely. */
static uint64_t any_size(uint64_t *seed, uint64_t least, uint64_t doublings)
{
    const uint64_t size = least << random_below(seed, doublings);
    return size + random_below(seed, size);
}

/* Short, or too short for a long delay, or that. */
static uint64_t any_time(uint64_t *seed, bool may_be_long)
{
    const uint64_t kind = may_be_long ? random_below(seed, 3) : 0;

    if (kind == 0)
        return any_size(seed, 80, 5);
    return kind == 1 ? any_size(seed, 10 * NS_PER_US, 3) : any_size(seed, 80 * NS_PER_US, 8);
}

static void make_loop(uint64_t seed)
{
    const uint64_t functions = random_below(&seed, 2) ? 1 : FUNCTIONS;

    part_count = 2 + random_below(&seed, 4);
    for (uint64_t i = 0; i < part_count; i++) {
        const bool burst = i == 0 || random_below(&seed, 4) == 0;
        parts[i].function = (int)random_below(&seed, functions);
        parts[i].calls = burst ? any_size(&seed, 16, 9) : 1;
        parts[i].gap = any_time(&seed, !burst);
        parts[i].length = any_time(&seed, !burst);
    }
}

static void loop(struct run *run)
{
    for (const struct part *part = parts; part < parts + part_count; part++)
        for (uint64_t i = 0; i < part->calls; i++)
            call(run, part->function, part->gap + below(run, part->gap / 8),
                 part->length + below(run, part->length / 8));
}

TEST(under_100000_calls_a_second_every_call_is_timed)
{
    tick_ns = SLOWEST_TICK_NS;
    assert_true(check(slow_calls) == 1);
    assert_true(check(slow_bursts) == 1);
}

TEST(millions_of_calls_a_second_are_sampled)
{
    tick_ns = SLOWEST_TICK_NS;
    assert_true(check(fast_calls) < 0.05);
    assert_true(check(halo_exchange) < 0.2);
}

TEST(a_thread_that_has_sampled_also_samples_a_short_burst)
{
    struct run run = {.seed = 1, .shut = true, .now = 100 * NS_PER_S};

    tick_ns = USUAL_TICK_NS;
    timing_start(&run.timing, &run.sheet, run.now, tick_ns, 0);
    fast_phase(&run);
    call(&run, 1, NS_PER_S, 0);
    run.timed = 0;
    for (int i = 0; i < 300; i++)
        call(&run, 1, 0, 400);
    assert_in_range(run.timed, 1, 50);
}

TEST(bursts_that_cannot_be_sampled_are_timed_again)
{
    tick_ns = USUAL_TICK_NS;
    assert_true(check(bursts_after_a_fast_phase) > 0.5);
    check(bursts_among_fast_phases);
}

TEST(rare_long_delays_are_placed_without_timing_every_call)
{
    tick_ns = USUAL_TICK_NS;
    assert_true(check(rare_long_delays) < 0.25);
}

TEST(delays_of_any_length_and_frequency_stay_within_one_percent)
{
    tick_ns = SLOWEST_TICK_NS;
    for (delay_ns = 10 * NS_PER_US; delay_ns < 100 * NS_PER_MS; delay_ns *= 6)
        for (delay_times = delay_ns / 2000; delay_times <= delay_ns / 20; delay_times *= 10) {
            check(delays_in_calls);
            check(delays_between_calls);
            check(delays_on_both_sides);
        }
}

TEST(a_short_wait_is_not_lost_in_a_long_gap_after_it_nor_the_reverse)
{
    static const uint64_t ticks_and_delays[][2] = {
        {NS_PER_MS, 70 * NS_PER_US}, {USUAL_TICK_NS, NS_PER_MS}, {SLOWEST_TICK_NS, NS_PER_MS}};

    for (int variant = 0; variant < 24; variant++) {
        wait_first = variant & 1;
        calls_between = variant & 2 ? 25 : 0;
        burst_calls = variant & 4 ? 2000 : 50;
        tick_ns = ticks_and_delays[variant / 8][0];
        delay_ns = ticks_and_delays[variant / 8][1];
        check(close_delays);
    }
}

TEST(a_call_rate_that_keeps_changing_stays_within_one_percent)
{
    tick_ns = SLOWEST_TICK_NS;
    check(changing_phases);
}

TEST(random_loops_stay_within_one_percent)
{
    for (uint64_t seed = 1; seed <= LOOPS; seed++) {
        tick_ns = seed % 3 == 0 ? SLOWEST_TICK_NS : seed % 3 == 1 ? USUAL_TICK_NS : NS_PER_MS;
        make_loop(seed);
        check(loop);
    }
}

TEST(a_clock_that_goes_back_gives_no_negative_time)
{
    struct run run = {0};

    timing_start(&run.timing, &run.sheet, 5000, 0, 0);
    timing_enter(&run.timing, run.samplers, 6000, false);
    timing_end(&run.timing, 4000, &run.cell);
    timing_enter(&run.timing, run.samplers, 3000, false);
    assert_int_equal(run.sheet.mpi_ns, 0);
    assert_int_equal(run.cell.measured_ns, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_100000_calls_a_second_every_call_is_timed),
        cmocka_unit_test(millions_of_calls_a_second_are_sampled),
        cmocka_unit_test(a_thread_that_has_sampled_also_samples_a_short_burst),
        cmocka_unit_test(bursts_that_cannot_be_sampled_are_timed_again),
        cmocka_unit_test(rare_long_delays_are_placed_without_timing_every_call),
        cmocka_unit_test(delays_of_any_length_and_frequency_stay_within_one_percent),
        cmocka_unit_test(a_short_wait_is_not_lost_in_a_long_gap_after_it_nor_the_reverse),
        cmocka_unit_test(a_call_rate_that_keeps_changing_stays_within_one_percent),
        cmocka_unit_test(random_loops_stay_within_one_percent),
        cmocka_unit_test(a_clock_that_goes_back_gives_no_negative_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
