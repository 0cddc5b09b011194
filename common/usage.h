/* What the kernel counts of a process and the children that it has waited for. Code inside a rank
 * uses it too. */
#ifndef MPIACCT_COMMON_USAGE_H
#define MPIACCT_COMMON_USAGE_H

#include <sys/resource.h>

#include "common/clock.h"
#include "common/metrics.h"

/* X(metric, its value in a struct rusage *from). A row here is all that such a metric needs beside
 * its row in metrics.h. */
#define USAGE_COUNTERS(X)                   \
    X(USER_CPU, timeval_us(from->ru_utime)) \
    X(SYSTEM_CPU, timeval_us(from->ru_stime))

/* The counters' metrics, and then the peak. */
static const enum metric usage_metrics[] = {
#define X(metric, value) METRIC_##metric,
    USAGE_COUNTERS(X)
#undef X
        METRIC_MAX_RSS};

enum { USAGE_COUNT = sizeof usage_metrics / sizeof *usage_metrics, USAGE_PEAK = USAGE_COUNT - 1 };

/* In the order of usage_metrics. */
struct usage {
    uint64_t value[USAGE_COUNT];
};

static inline struct usage usage_from(const struct rusage *from)
{
#define X(metric, value) (uint64_t)(value),
    return (struct usage){{USAGE_COUNTERS(X)(uint64_t) from->ru_maxrss * 1024}};
#undef X
}

/* who is RUSAGE_SELF or RUSAGE_CHILDREN. */
static inline struct usage usage_of(int who)
{
    struct rusage usage = {0};

    getrusage(who, &usage);
    return usage_from(&usage);
}

/* Both together, as the kernel tells the process's parent, less what earlier children used. */
static inline struct usage usage_since(struct usage earlier)
{
    const struct usage children = usage_of(RUSAGE_CHILDREN);
    const uint64_t peak = children.value[USAGE_PEAK];
    struct usage usage = usage_of(RUSAGE_SELF);

    for (int i = 0; i < USAGE_PEAK; i++)
        usage.value[i] += children.value[i] - earlier.value[i];
    if (peak > earlier.value[USAGE_PEAK] && peak > usage.value[USAGE_PEAK])
        usage.value[USAGE_PEAK] = peak;
    return usage;
}

#endif
