/* The sessions that are not finalised. Any of them can name this run's ranks. */
#ifndef MPIACCT_PMPI_BACKEND_SESSIONS_H
#define MPIACCT_PMPI_BACKEND_SESSIONS_H

#include "pmpi/backend/abi.h"

#if HAVE_MPI_Session_init
void sessions_add(MPI_Session session);
void sessions_remove(MPI_Session session);
#endif

/* The group of this run's ranks, for the caller to free. */
bool sessions_world_group(MPI_Group *group);

#endif
