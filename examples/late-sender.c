/* Why does MPI_Recv take so much longer than MPI_Send? Rank 0 is late with every small message,
 * and on time with a large one.
 *
 *     mpicc -o late-sender late-sender.c
 *     srun --mpi-volume -n2 ./late-sender
 *     mpiacct -j JOB --sizes
 */
#include <mpi.h>
#include <time.h>

enum { ROUNDS = 5, SMALL = 1024, LARGE = 64 << 20, DELAY_NS = 50000000 };

static char buffer[LARGE];

static void send_all(void)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        nanosleep(&(struct timespec){.tv_nsec = DELAY_NS}, NULL);
        MPI_Send(buffer, SMALL, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    MPI_Send(buffer, LARGE, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}

static void receive_all(void)
{
    MPI_Request request;
    MPI_Status status;

    for (int round = 0; round < ROUNDS; round++) {
        MPI_Recv(buffer, SMALL, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
        MPI_Irecv(buffer, SMALL, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Waitall(1, &request, &status);
    }
    MPI_Recv(buffer, LARGE, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        send_all();
    else if (rank == 1)
        receive_all();
    MPI_Finalize();
    return 0;
}
