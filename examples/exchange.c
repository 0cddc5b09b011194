/* How many packets did the network card really send? Each rank sends 50 MB to the next, so two
 * ranks exchange 100 MB.
 *
 *     mpicc -o exchange exchange.c $(pkg-config --cflags --libs mpiacct)
 *     srun --mpi-volume=detail -N2 -n2 ./exchange
 *     mpiacct -j JOB --nodes --traffic
 *     mpiacct -j JOB --peers
 */
#include <inttypes.h>
#include <mpi.h>
#include <mpiacct.h>
#include <stdio.h>

enum { ROUNDS = 50, SIZE = 1000000 };

static void exchange(int rank, int size)
{
    static char out[SIZE];
    static char in[SIZE];

    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < ROUNDS; round++)
        MPI_Sendrecv(out, SIZE, MPI_BYTE, (rank + 1) % size, 0, in, SIZE, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    struct mpiacct_network before;
    struct mpiacct_network after;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int unknown = mpiacct_read_network(&before);
    exchange(rank, size);
    if (rank == 0 && (unknown || mpiacct_read_network(&after) != 0))
        puts("the wire is not counted");
    else if (rank == 0)
        printf("rank 0's node sent %" PRIu64 " bytes in %" PRIu64 " packets\n",
               after.sent - before.sent, after.packets_out - before.packets_out);
    MPI_Finalize();
    return 0;
}
