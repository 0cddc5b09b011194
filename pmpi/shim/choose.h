#ifndef MPIACCT_PMPI_SHIM_CHOOSE_H
#define MPIACCT_PMPI_SHIM_CHOOSE_H

#include "pmpi/backend.h"

/* Loads the back end beside the shim that fits library best, or returns NULL. */
const struct backend *choose_backend(const struct library *library);

#endif
