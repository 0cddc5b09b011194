/* The rank's window: from its first initialisation of MPI to its last finalisation. */
#ifndef MPIACCT_PMPI_BACKEND_WINDOW_H
#define MPIACCT_PMPI_BACKEND_WINDOW_H

#include "pmpi/backend/abi.h"

/* Whether several threads may be inside MPI at once. */
extern bool window_concurrent __attribute__((visibility("hidden")));

/* Whether calls count now. It opens the window if MPI was initialised behind our back. */
bool window_is_open(void);

/* The group of this run's ranks, for the caller to free. */
bool window_world_group(MPI_Group *group);

#endif
