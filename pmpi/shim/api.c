/* The functions that mpiacct.h looks up. They fail until a back end is counting. */
#include "pmpi/shim/api.h"

#include <string.h>

const struct api *shim_api;

static const struct api *current(void)
{
    return __atomic_load_n(&shim_api, __ATOMIC_ACQUIRE);
}

/* The program may have been compiled with a shorter or a longer structure than ours. */
static int deliver(bool known, void *theirs, size_t their_size, const void *ours, size_t our_size)
{
    if (!theirs)
        return -1;
    if (known && their_size == our_size) {
        memcpy(theirs, ours, our_size);
        return 0;
    }
    memset(theirs, 0, their_size);
    if (known)
        memcpy(theirs, ours, their_size < our_size ? their_size : our_size);
    return known ? 0 : -1;
}

int mpiacct_read_v1(struct mpiacct_counters *counters, size_t size)
{
    struct mpiacct_counters ours;
    return deliver(current() && current()->read(&ours), counters, size, &ours, sizeof ours);
}

int mpiacct_read_function_v1(const char *name, struct mpiacct_counters *counters, size_t size)
{
    struct mpiacct_counters ours;
    return deliver(current() && current()->read_function(name, &ours), counters, size, &ours,
                   sizeof ours);
}

int mpiacct_read_network_v1(struct mpiacct_network *network, size_t size)
{
    struct mpiacct_network ours;
    return deliver(current() && current()->read_network(&ours), network, size, &ours, sizeof ours);
}

int mpiacct_region_begin_v1(const char *name)
{
    return current() ? current()->region_begin(name) : -1;
}

int mpiacct_region_end_v1(const char *name)
{
    return current() ? current()->region_end(name) : -1;
}
