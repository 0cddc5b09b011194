#include "pmpi/backend/timing.h"

#include "common/clock.h"

/* A function is sampled about this often. One that is called less than twice as often is always
 * timed. */
#define SPACING_NS (20 * NS_PER_US)
#define EPOCH_NS (10 * NS_PER_MS)
enum { MAX_BLOCK = 128 };

/* A delay this long is too rare to be left to the samples, and must be placed on its own. */
#define LONG_NS (80 * NS_PER_US)
enum { WARY_CALLS = 16, UNSEEN_MARGIN = 3 };

/* Doubt is time that we may have placed wrongly. We allow one part in DOUBT_SHARE of the run, and
 * DOUBT_CREDIT_NS ahead of that, and time every call while we are over. A sample's variance is
 * divided by VARIANCE_NS to make it doubt, which bounds the deviation over 5 s at 10 ms. */
#define DOUBT_SHARE 333
#define DOUBT_CREDIT_NS (5 * NS_PER_MS)
#define VARIANCE_NS (6 * NS_PER_MS)

/* Until a tick shows that delays share stretches, a tick's worth is misplaced on average, and now
 * and then ten times that. It is under 1% of so many ticks, which only a slow tick makes more than
 * 5 s. */
#define ENOUGH_TICKS 1250
#define PROMISED_FROM_NS (5 * NS_PER_S)

/* A gap this close to the overhead cannot be told from none: some counters move in 10 ns steps. */
#define RESOLUTION_NS 20

void timing_start(struct timing *timing, struct ledger_thread *sheet, uint64_t now,
                  uint64_t tick_ns, uint32_t overhead)
{
    *timing = (struct timing){.sheet = sheet,
                              .exact_until = tick_ns ? 0 : UINT64_MAX,
                              .tick_ns = tick_ns,
                              .overhead = overhead,
                              .random = now | 1,
                              .gap_is_measured = true};
    if (ENOUGH_TICKS * tick_ns > PROMISED_FROM_NS)
        timing->few_ticks_until = now + ENOUGH_TICKS * tick_ns;
    sheet->counted_until = now;
}

static uint64_t advance(struct timing *timing, uint64_t now)
{
    const uint64_t passed = elapsed(timing->sheet->counted_until, now);

    timing->sheet->counted_until += passed;
    return passed;
}

static void add_doubt(struct timing *timing, uint64_t ns)
{
    const uint64_t now = timing->sheet->counted_until;
    const uint64_t earliest = elapsed(DOUBT_CREDIT_NS * DOUBT_SHARE, now);
    const bool was_sampling = timing->exact_until <= now;

    if (timing->exact_until < earliest)
        timing->exact_until = earliest;
    timing->exact_until += ns * DOUBT_SHARE;
    /* The blocks are cut short, and their samples come to stand for other calls. */
    if (was_sampling && timing->exact_until > now) {
        timing->exact_until += LONG_NS / 2 * DOUBT_SHARE;
        timing->eager = false;
    }
}

/* Long delays that come close together could share a stretch, and be placed as one. If they lie on
 * different sides, that has happened each time that no tick fell into the first. */
static void see_long_delay(struct timing *timing, uint64_t ns, bool in_call)
{
    const uint64_t now = timing->sheet->counted_until;

    if (now - ns > timing->long_end + LONG_NS) {
        timing->unseen_ns = 0;
    } else if (timing->unseen_ns > 0 && in_call != timing->long_calls) {
        add_doubt(timing, UNSEEN_MARGIN * timing->unseen_ns);
        timing->unseen_ns = 0;
    }
    timing->long_end = now;
    timing->long_calls = in_call;
    if (timing->wary_calls > 0)
        timing->wary_calls = WARY_CALLS;
}

/* The same for one in a stretch of untimed calls. A tick tells its side, but not that of a lesser
 * delay before it, and shows it only by chance unless it is as long as a tick. */
static void see_surprise(struct timing *timing, uint64_t ns, bool in_call, bool ticked)
{
    const bool few_ticks = timing->sheet->counted_until < timing->few_ticks_until;

    see_long_delay(timing, ns, in_call);
    timing->wary_calls = WARY_CALLS;
    if (ticked)
        timing->unseen_ns = elapsed(ns, timing->tick_ns);
    add_doubt(timing, !ticked ? ns : few_ticks ? least(ns, timing->tick_ns) : LONG_NS / 2);
}

/* The untimed calls' gaps were counted as MPI time. The gap after a sample takes them back. */
static void extrapolate_gap(struct timing *timing, uint64_t gap)
{
    struct sampler *const sampler = timing->sampler;
    const uint64_t usual = sampler->usual_gap;

    if (gap > LONG_NS)
        gap = usual;
    sampler->usual_gap = (uint32_t)gap;
    if (timing->stands_for == 0)
        return;
    timing->sheet->mpi_ns -= (int64_t)(gap * timing->stands_for);
    const uint64_t swing = (gap > usual ? gap - usual : usual - gap) * timing->stands_for;
    add_doubt(timing, swing * swing / (2 * VARIANCE_NS));
}

static void end_measured_gap(struct timing *timing, uint64_t measured)
{
    const uint64_t overhead = timing->overhead;
    const uint64_t gap = measured < overhead + RESOLUTION_NS ? 0 : measured - overhead;

    /* Our own work around a call is part of the call, as the program sees it. */
    if (timing->cell) {
        timing->sheet->mpi_ns += (int64_t)(measured - gap);
        timing->cell->measured_ns += measured - gap;
    }
    if (gap > LONG_NS)
        see_long_delay(timing, measured, false);
    if (timing->sampler)
        extrapolate_gap(timing, gap);
    timing->gap_is_measured = false;
}

/* The part of a stretch of untimed calls that the samples do not explain. */
static uint64_t excess(uint64_t stretch)
{
    return stretch > LONG_NS ? stretch - SPACING_NS / 2 : 0;
}

static void arrive(struct timing *timing, uint64_t now, bool ticked)
{
    const uint64_t passed = advance(timing, now);

    if (timing->gap_is_measured) {
        end_measured_gap(timing, passed);
        return;
    }
    timing->sheet->mpi_ns += (int64_t)passed;
    if (!excess(passed))
        return;
    see_surprise(timing, passed, !ticked && timing->long_calls, ticked);
    if (!timing->long_calls)
        timing->sheet->mpi_ns -= (int64_t)excess(passed);
}

static uint32_t random_below(struct timing *timing, uint32_t bound)
{
    timing->random = timing->random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((timing->random >> 32) * bound >> 32);
}

/* For the rate of calls in this epoch, but no more than most. */
static void size_block(struct sampler *sampler, uint64_t epoch, uint64_t most)
{
    const uint64_t size =
        least(sampler->epoch_calls * SPACING_NS / (epoch + 1), least(most, MAX_BLOCK));

    sampler->block = size > 0 ? (uint32_t)size - 1 : 0;
}

/* The next block's size depends only on the past, so each call's chance is one in that size. */
static void choose_next_sample(struct timing *timing, struct sampler *sampler, uint64_t now)
{
    const uint64_t epoch = now - sampler->epoch_start;
    const uint64_t size = sampler->block + 1;
    const bool whole = epoch >= EPOCH_NS;

    sampler->epoch_calls += size;
    /* A long pause may shrink the block at once. Only a whole epoch may make it larger, unless the
     * thread is eager. */
    if (whole || ((size > 1 || timing->eager) && now - sampler->last_sample > LONG_NS)) {
        size_block(sampler, epoch, whole ? MAX_BLOCK : size);
        sampler->epoch_start = now;
        sampler->epoch_calls = 0;
        timing->sheet->sampled |= sampler->block > 0;
        timing->eager |= whole && sampler->block > 0;
    } else if (timing->eager && size < MAX_BLOCK && sampler->epoch_calls > 2 * size) {
        size_block(sampler, epoch, sampler->epoch_calls / 2);
    }
    sampler->last_sample = now;
    const uint32_t place = random_below(timing, sampler->block + 1);
    sampler->countdown = (int32_t)(sampler->rest + place);
    sampler->rest = sampler->block - place;
}

bool timing_enter(struct timing *timing, struct sampler *sampler, uint64_t now, bool ticked)
{
    if (timing->unsettled_end)
        timing_settle(timing);
    arrive(timing, now, ticked);
    if (timing_is_exact(timing)) {
        timing->wary_calls -= timing->wary_calls > 0;
        timing->sampler = NULL;
        timing->stands_for = 0;
        return true;
    }
    if (sampler->countdown > 0) {
        sampler->countdown--;
        return false;
    }
    timing->sampler = sampler;
    timing->stands_for = sampler->block;
    choose_next_sample(timing, sampler, timing->sheet->counted_until);
    return true;
}

static void add_duration(struct ledger_cell *cell, uint64_t ns)
{
    cell->measured_ns += ns;
    if (ns < cell->least_ns || cell->greatest_ns == 0)
        cell->least_ns = ns;
    if (ns > cell->greatest_ns)
        cell->greatest_ns = ns;
}

void timing_settle(struct timing *timing)
{
    struct ledger_cell *const cell = timing->cell;
    const uint64_t ns = advance(timing, timing->unsettled_end);

    timing->sheet->mpi_ns += (int64_t)ns;
    add_duration(cell, ns);
    if (ns > LONG_NS)
        see_long_delay(timing, ns, true);
    else
        cell->estimated_ns += ns * timing->stands_for;
    timing->unsettled_end = 0;
    timing->gap_is_measured = true;
}

void timing_end_ticked(struct timing *timing, uint64_t now, struct ledger_cell *cell)
{
    const uint64_t passed = advance(timing, now);

    timing->sheet->mpi_ns += (int64_t)passed;
    if (!excess(passed))
        return;
    add_duration(cell, excess(passed));
    see_surprise(timing, passed, true, true);
}
