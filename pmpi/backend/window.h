/* The rank's window: from its first initialisation of MPI to its last finalisation. */
#ifndef MPIACCT_PMPI_BACKEND_WINDOW_H
#define MPIACCT_PMPI_BACKEND_WINDOW_H

#include <stdbool.h>

/* Whether several threads may be inside MPI at once. */
extern bool window_concurrent __attribute__((visibility("hidden")));

/* Whether calls count now. It opens the window if MPI was initialised behind our back. */
bool window_is_open(void);

#endif
