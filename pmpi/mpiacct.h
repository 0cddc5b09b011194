/* mpiacct's counters, from inside a program. There is nothing to link but libdl, which glibc has
 * built in since 2.34, and the program also runs without mpiacct.
 *
 * Each function returns 0, or non-zero if nothing is counting: the job is not measured, or MPI is
 * not yet initialised. A function that fails sets what it fills in to zero. Any thread may call
 * them. Other languages find the same functions by name, with "_v1" added and with the size of the
 * structure as a last argument. */
#ifndef MPIACCT_H
#define MPIACCT_H

#include <stddef.h>
#include <stdint.h>

/* Of this process, since MPI_Init. New members go at the end. */
struct mpiacct_counters {
    uint64_t sent;
    uint64_t received;
    uint64_t messages;
    double mpi_seconds;
    uint64_t calls; /* only from mpiacct_read_function */
    /* What the library sent to carry out collectives, if internal_known is not 0. That takes
     * --mpi-volume=internal and Open MPI. */
    uint64_t internal_sent;
    uint64_t internal_messages;
    uint64_t internal_known;
};

/* Of this node's network interfaces, for all processes, since the first reading. */
struct mpiacct_network {
    uint64_t sent;
    uint64_t received;
    uint64_t packets_out;
    uint64_t packets_in;
};

#ifndef MPIACCT_TYPES_ONLY

#include <dlfcn.h>
#include <string.h>

#ifdef __cplusplus
#define MPIACCT_NULL_ __null
#else
#define MPIACCT_NULL_ ((void *)0)
#endif

/* Sets *function, or returns 0. A null handle is RTLD_DEFAULT, which takes _GNU_SOURCE to name. */
static inline int mpiacct_find_(const char *name, void **cache, void *function)
{
    void *address = __atomic_load_n(cache, __ATOMIC_RELAXED);

    if (!address) {
        address = dlsym(MPIACCT_NULL_, name);
        if (!address) {
            dlerror();
            address = cache;
        }
        __atomic_store_n(cache, address, __ATOMIC_RELAXED);
    }
    memcpy(function, &address, sizeof address);
    return address != cache;
}

static inline int mpiacct_read(struct mpiacct_counters *counters)
{
    static void *cache;
    int (*function)(struct mpiacct_counters *, size_t);

    memset(counters, 0, sizeof *counters);
    return mpiacct_find_("mpiacct_read_v1", &cache, &function)
               ? function(counters, sizeof *counters)
               : -1;
}

/* The same for one function, such as "MPI_Send". It also fails for one that is not counted. */
static inline int mpiacct_read_function(const char *name, struct mpiacct_counters *counters)
{
    static void *cache;
    int (*function)(const char *, struct mpiacct_counters *, size_t);

    memset(counters, 0, sizeof *counters);
    return mpiacct_find_("mpiacct_read_function_v1", &cache, &function)
               ? function(name, counters, sizeof *counters)
               : -1;
}

/* It reads files under /sys, so it is for whole phases. It also fails on an unknown fabric. */
static inline int mpiacct_read_network(struct mpiacct_network *network)
{
    static void *cache;
    int (*function)(struct mpiacct_network *, size_t);

    memset(network, 0, sizeof *network);
    return mpiacct_find_("mpiacct_read_network_v1", &cache, &function)
               ? function(network, sizeof *network)
               : -1;
}

/* Regions nest, up to 32 deep within each thread, and `mpiacct --regions` shows them. Only a name's
 * first 35 bytes count. */
static inline int mpiacct_region_begin(const char *name)
{
    static void *cache;
    int (*function)(const char *);

    return mpiacct_find_("mpiacct_region_begin_v1", &cache, &function) ? function(name) : -1;
}

/* If name is not the innermost open region, this fails and the record says so. It then ends name
 * and those within it, or nothing if name is not open. */
static inline int mpiacct_region_end(const char *name)
{
    static void *cache;
    int (*function)(const char *);

    return mpiacct_find_("mpiacct_region_end_v1", &cache, &function) ? function(name) : -1;
}

#endif
#endif
