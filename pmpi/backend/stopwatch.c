#include "pmpi/backend/stopwatch.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define COUNTER_SOURCE "tsc\n"
#else
#define COUNTER_SOURCE "arch_sys_counter\n"
#endif

#define SPAN_NS (4 * NS_PER_MS)
#define LEAST_CALIBRATION_NS (200 * NS_PER_US)

struct clocks clocks;
static struct stopwatch origin;

/* The kernel keeps time by the counter only while it is steady and agrees between cores. */
static bool counter_is_stable(void)
{
    const int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
    char source[32] = "";

    if (fd < 0)
        return false;
    const ssize_t size = read(fd, source, sizeof source - 1);
    close(fd);
    return size > 0 && strcmp(source, COUNTER_SOURCE) == 0;
}

uint64_t stopwatch_reset(struct stopwatch *watch)
{
    watch->ns = monotonic_ns();
    watch->cycles = read_cycles();
    return watch->ns;
}

/* The two readings that lie closest together of a few, in case we are interrupted between them. */
static struct stopwatch read_both(void)
{
    struct stopwatch best = {0};
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < 4; i++) {
        struct stopwatch watch;
        const uint64_t before = read_cycles();
        stopwatch_reset(&watch);
        if (watch.cycles - before <= least) {
            least = watch.cycles - before;
            best = watch;
        }
    }
    return best;
}

void clocks_begin(void)
{
    origin = read_both();
}

void clocks_calibrate(void)
{
    struct stopwatch now;

    if (!counter_is_stable())
        return;
    do
        now = read_both();
    while (now.ns - origin.ns < LEAST_CALIBRATION_NS);
    if (now.cycles <= origin.cycles)
        return;
    const double ns_per_cycle = (double)(now.ns - origin.ns) / (double)(now.cycles - origin.cycles);
    clocks.ns_per_cycle = (uint64_t)(ns_per_cycle * 0x1p32);
    clocks.span = (uint64_t)((double)SPAN_NS / ns_per_cycle);
}
