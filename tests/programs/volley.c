/* Each rank passes 80,000 bytes to the next, in ten messages. */
#include <mpi.h>

enum { MESSAGES = 10, BYTES = 8000 };

int main(int argc, char **argv)
{
    static char out[BYTES];
    static char in[BYTES];
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < MESSAGES; i++)
        MPI_Sendrecv(out, BYTES, MPI_BYTE, (rank + 1) % size, 0, in, BYTES, MPI_BYTE,
                     MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
