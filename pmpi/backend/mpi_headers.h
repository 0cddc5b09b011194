/* The library's own headers. generate.awk reads this file, preprocessed. */
#ifndef MPIACCT_PMPI_BACKEND_MPI_HEADERS_H
#define MPIACCT_PMPI_BACKEND_MPI_HEADERS_H

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#endif
