#ifndef MPIACCT_PMPI_BACKEND_CALLER_H
#define MPIACCT_PMPI_BACKEND_CALLER_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the call that will return here is one that the MPI library makes for itself, as MPI-IO
 * does, and not one of the program's. */
bool caller_is_library(uintptr_t return_address);

#endif
