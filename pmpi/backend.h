/* What a back end, PKGLIBDIR/mpi-NAME.so, offers to the shim. */
#ifndef MPIACCT_PMPI_BACKEND_H
#define MPIACCT_PMPI_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

#define MPIACCT_TYPES_ONLY
#include "pmpi/mpiacct.h"

/* The number changes with this interface, so that the shim passes over a stale back end. */
#define BACKEND_SYMBOL mpiacct_backend_2

/* The MPI library that the program uses. */
struct library {
    void *scope;
    /* The address that the program would get for a symbol if the shim were not there, or NULL. */
    void *(*find)(const struct library *library, const char *name);
};

struct wrapper {
    const char *name;
    void *function;
    void **real; /* the shim sets this to the function to call */
};

/* See mpiacct.h. */
struct api {
    bool (*read)(struct mpiacct_counters *counters);
    bool (*read_function)(const char *name, struct mpiacct_counters *counters);
    bool (*read_network)(struct mpiacct_network *network);
    int (*region_begin)(const char *name);
    int (*region_end)(const char *name);
};

struct backend {
    /* 0 if the library has another ABI. Of several that fit, the highest is the best. */
    unsigned (*fit)(const struct library *library);
    void (*attach)(const struct library *library);
    const struct wrapper *wrappers; /* in the order of functions.txt */
    size_t wrapper_count;
    const struct api *api;
};

#endif
