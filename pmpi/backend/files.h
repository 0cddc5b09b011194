/* The meanings of functions.txt for MPI-IO's reads.
 *
 * Where a file ends within a collective or non-blocking read, or one through a view with holes, the
 * status may claim the whole buffer. So a read is limited to what the file holds of the view from
 * its offset on. */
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
struct traffic file_sought(MPI_File handle, MPI_Offset offset, int whence);

/* The rank's own file pointer, if file_read_on needs it. The handle need not be valid. */
MPI_Offset file_position(MPI_File handle);

struct traffic file_read(MPI_File handle, MPI_Offset offset, MPI_Count count, MPI_Datatype type);

/* These go through the rank's own file pointer. */
struct traffic file_read_on(MPI_File handle, MPI_Offset position, MPI_Count count,
                            MPI_Datatype type);
struct traffic file_write_on(MPI_File handle, MPI_Count count, MPI_Datatype type);

/* The first half of a split read, which counts when the second returns. */
struct traffic file_begun(MPI_File handle, struct traffic read);

#pragma GCC visibility pop

#endif
