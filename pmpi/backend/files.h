/* The meanings of functions.txt for MPI-IO's reads.
 *
 * Where a file ends within a collective or non-blocking read, the status may claim the whole
 * buffer. So a read is limited to what the file holds from its offset on. In a view with holes only
 * the status counts: asking where such an offset lies takes ROMIO time in proportion to it, and
 * makes ompio read out of bounds past 2 GiB. */
#ifndef MPIACCT_PMPI_BACKEND_FILES_H
#define MPIACCT_PMPI_BACKEND_FILES_H

#include "pmpi/backend/traffic.h"

/* The offset of a read through the shared file pointer, which only the library knows. */
#define OFFSET_UNKNOWN ((MPI_Offset)-1)

#pragma GCC visibility push(hidden)

/* These only take note, and have no traffic. */
struct traffic file_opened(MPI_File handle);
struct traffic file_viewed(MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
                           MPI_Datatype filetype, const char *representation);
struct traffic file_resized(MPI_File handle);

/* The rank's own file pointer, if file_read needs it. The handle need not be valid. */
MPI_Offset file_position(MPI_File handle);

struct traffic file_read(MPI_File handle, MPI_Offset offset, MPI_Count count, MPI_Datatype type);

/* The first half of a split read, which counts when the second returns. */
struct traffic file_begin_read(MPI_File handle, MPI_Offset offset, MPI_Count count,
                               MPI_Datatype type);

#pragma GCC visibility pop

#endif
