/* What a back end, PKGLIBDIR/mpi-NAME.so, offers to the shim. */
#ifndef MPIACCT_PMPI_BACKEND_H
#define MPIACCT_PMPI_BACKEND_H

#include <stddef.h>

/* The number changes with this interface, so that the shim passes over a stale back end. */
#define BACKEND_SYMBOL mpiacct_backend_1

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

struct backend {
    /* 0 if the library has another ABI. Of several that fit, the highest is the best. */
    unsigned (*fit)(const struct library *library);
    void (*attach)(const struct library *library);
    const struct wrapper *wrappers; /* in the order of functions.txt */
    size_t wrapper_count;
};

#endif
