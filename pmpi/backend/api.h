/* The functions of mpiacct.h. */
#ifndef MPIACCT_PMPI_BACKEND_API_H
#define MPIACCT_PMPI_BACKEND_API_H

#include "pmpi/backend.h"

#pragma GCC visibility push(hidden)

extern const struct api api;

/* The process's counters so far. mpi_ns is the same as mpi_seconds. */
struct mpiacct_counters api_totals(uint64_t *mpi_ns);

int region_begin(const char *name);
int region_end(const char *name);

#pragma GCC visibility pop

#endif
