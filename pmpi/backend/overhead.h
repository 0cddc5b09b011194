#ifndef MPIACCT_PMPI_BACKEND_OVERHEAD_H
#define MPIACCT_PMPI_BACKEND_OVERHEAD_H

#include <stdint.h>

/* How many nanoseconds of a measured gap between two calls are our own work, on this processor. It
 * takes a few hundred microseconds, and must run before any call is counted. */
uint32_t overhead_measure(void);

#endif
