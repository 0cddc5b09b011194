/* What this process and the children that it has waited for have used. */
#ifndef MPIACCT_PMPI_USAGE_H
#define MPIACCT_PMPI_USAGE_H

#include <stdbool.h>
#include <sys/resource.h>

#include "common/clock.h"

struct usage {
    uint64_t user_us;
    uint64_t system_us;
    uint64_t max_rss;
};

/* who is RUSAGE_SELF or RUSAGE_CHILDREN. */
static inline struct usage usage_of(int who)
{
    struct rusage usage = {0};

    getrusage(who, &usage);
    return (struct usage){timeval_us(usage.ru_utime), timeval_us(usage.ru_stime),
                          (uint64_t)usage.ru_maxrss * 1024};
}

/* Both together, as the kernel tells the process's parent, less what earlier children used. */
static inline struct usage usage_since(struct usage earlier)
{
    const struct usage own = usage_of(RUSAGE_SELF);
    const struct usage children = usage_of(RUSAGE_CHILDREN);
    const bool children_peak = children.max_rss > earlier.max_rss && children.max_rss > own.max_rss;

    return (struct usage){own.user_us + children.user_us - earlier.user_us,
                          own.system_us + children.system_us - earlier.system_us,
                          children_peak ? children.max_rss : own.max_rss};
}

#endif
