#ifndef MPIACCT_PMPI_SHIM_API_H
#define MPIACCT_PMPI_SHIM_API_H

#include "pmpi/backend.h"

/* That of the back end, once there is one. */
extern const struct api *shim_api;

#pragma GCC visibility push(default)

int mpiacct_read_v1(struct mpiacct_counters *counters, size_t size);
int mpiacct_read_function_v1(const char *name, struct mpiacct_counters *counters, size_t size);
int mpiacct_read_network_v1(struct mpiacct_network *network, size_t size);
int mpiacct_region_begin_v1(const char *name);
int mpiacct_region_end_v1(const char *name);

#pragma GCC visibility pop

#endif
