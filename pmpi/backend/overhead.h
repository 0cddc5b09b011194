#ifndef MPIACCT_PMPI_BACKEND_OVERHEAD_H
#define MPIACCT_PMPI_BACKEND_OVERHEAD_H

#include "pmpi/backend/timing.h"

/* Measures it on this processor, in a few hundred microseconds, before any call is counted. */
struct overhead overhead_measure(void);

#endif
