/* The C half of the Fortran programs. */
#include <mpi.h>

void wait_in_c_(MPI_Fint *request)
{
    MPI_Request handle = MPI_Request_f2c(*request);

    MPI_Wait(&handle, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    *request = MPI_Request_c2f(handle);
}

void irecv_in_c_(void *buffer, const MPI_Fint *count, const MPI_Fint *type, const MPI_Fint *source,
                 MPI_Fint *request)
{
    MPI_Request handle;

    MPI_Irecv(buffer, *count, MPI_Type_f2c(*type), *source, 0, MPI_COMM_WORLD, &handle);
    *request = MPI_Request_c2f(handle); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}
