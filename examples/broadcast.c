/* Which messages does a collective send inside?
 *
 *     mpicc -o broadcast broadcast.c $(pkg-config --cflags --libs mpiacct)
 *     srun --mpi-volume=internal -n4 ./broadcast
 *     mpiacct -j JOB --calls
 */
#include <inttypes.h>
#include <mpi.h>
#include <mpiacct.h>
#include <stdio.h>

enum { ROUNDS = 10, SIZE = 65536, TOKEN = 1000 };

/* The program's own message, which is no part of any collective's traffic. */
static void pass_token(int rank, int size)
{
    static char token[TOKEN];

    MPI_Sendrecv_replace(token, TOKEN, MPI_BYTE, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void report(const char *function)
{
    struct mpiacct_counters counters;

    if (mpiacct_read_function(function, &counters) != 0 || !counters.internal_known)
        printf("%s: internal traffic is not counted\n", function);
    else
        printf("%s: the root handed in %" PRIu64 " bytes, and sent %" PRIu64 " in %" PRIu64
               " messages\n",
               function, counters.sent, counters.internal_sent, counters.internal_messages);
}

int main(int argc, char **argv)
{
    static char data[SIZE];
    MPI_Request request;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < ROUNDS; round++) {
        pass_token(rank, size);
        MPI_Bcast(data, SIZE, MPI_BYTE, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        report("MPI_Bcast");

    MPI_Ibcast(data, SIZE, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    pass_token(rank, size);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
