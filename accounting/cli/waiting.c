#include "accounting/cli/waiting.h"

#include <glib.h>

/* TCP over gigabit Ethernet: 100 us, and 100 MB/s. Hardly any cluster is slower, so time beyond
 * that is waiting even if no call was faster. */
enum { SLOW_LATENCY_NS = 100000, SLOW_NS_PER_BYTE = 10 };

/* The mean size. Wait and test calls have no bytes of their own, and get their class's limit. */
static double size_of(const Record__Call *call)
{
    const double limit = 2 * (double)record_least_size(call->size_class);
    const uint64_t bytes = MAX(call->sent, call->received);

    return bytes > 0 ? MIN((double)bytes / (double)call->calls, limit) : limit;
}

uint64_t waiting_transfer_ns(const Record__Call *call)
{
    if (call->calls == 0)
        return call->time_ns;
    const double bound = SLOW_LATENCY_NS + SLOW_NS_PER_BYTE * size_of(call);
    const double each = call->has_least_ns ? MIN((double)call->least_ns, bound) : bound;
    const double all = each * (double)call->calls;

    return all < (double)call->time_ns ? (uint64_t)all : call->time_ns;
}
