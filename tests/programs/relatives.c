/* On three ranks. Rank 0 sends to rank 1 of communicators and windows that are made from one
 * another, each under a handle that was just freed. Each message has twice the bytes of the last,
 * so the totals tell where each one went: 1 + 4 + 16 + 64 to world rank 1, and the rest to 2. */
#include <mpi.h>

static int rank;
static int bytes = 1;
static char buffer[256];

static void send_and_free(MPI_Comm comm)
{
    int own;

    MPI_Comm_rank(comm, &own);
    if (own == 0)
        MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, comm);
    if (own == 1)
        MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
    bytes *= 2;
    MPI_Comm_free(&comm);
}

static void put(MPI_Comm comm)
{
    MPI_Win window;
    void *base;

    MPI_Win_allocate(sizeof buffer, 1, MPI_INFO_NULL, comm, &base, &window);
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Put(buffer, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    bytes *= 2;
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    MPI_Comm parents[2] = {MPI_COMM_WORLD};
    MPI_Comm made;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int swapped = (3 - rank) % 3;
    MPI_Comm_split(MPI_COMM_WORLD, 0, swapped, &parents[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(parents[i], &made);
        send_and_free(made);
    }
    for (int i = 0; i < 2; i++) {
        MPI_Cart_create(parents[i], 1, (int[]){3}, (int[]){0}, 0, &made);
        send_and_free(made);
    }
    for (int i = 0; i < 2; i++)
        put(parents[i]);
    MPI_Comm_dup(MPI_COMM_WORLD, &made);
    send_and_free(made);
    MPI_Comm_split(MPI_COMM_WORLD, 0, swapped, &made);
    send_and_free(made);
    MPI_Finalize();
    return 0;
}
