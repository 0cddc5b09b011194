/* Uses a dozen MPI functions at 16 message sizes, with 64 requests pending. Rank 0 then prints its
 * resident memory in KiB, counted page by page, and the part of that which is its alone. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAIRS = 32, MOST = 1 << 15, MAX_RANKS = 64 };

static char out[MOST * MAX_RANKS];
static char in[MOST * MAX_RANKS];

static void communicate(MPI_Comm comm, int count, int next, int previous)
{
    MPI_Request requests[2 * PAIRS];

    for (int i = 0; i < PAIRS; i++) {
        MPI_Irecv(&in[(size_t)i * MOST], count, MPI_BYTE, previous, 0, comm, &requests[i]);
        MPI_Isend(out, count, MPI_BYTE, next, 0, comm, &requests[PAIRS + i]);
    }
    MPI_Waitall(2 * PAIRS, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, count, MPI_BYTE, next, 0, in, count, MPI_BYTE, previous, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Bcast(in, count, MPI_BYTE, 0, comm);
    MPI_Reduce(out, in, count, MPI_BYTE, MPI_BOR, 0, comm);
    MPI_Allreduce(out, in, count, MPI_BYTE, MPI_BOR, comm);
    MPI_Allgather(out, count, MPI_BYTE, in, count, MPI_BYTE, comm);
    MPI_Alltoall(out, count, MPI_BYTE, in, count, MPI_BYTE, comm);
    MPI_Scatter(out, count, MPI_BYTE, in, count, MPI_BYTE, 0, comm);
    MPI_Barrier(comm);
}

static void print_resident(void)
{
    FILE *const file = fopen("/proc/self/smaps_rollup", "re");
    char line[256];

    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "Rss:", 4) == 0 || strncmp(line, "Private_Dirty:", 14) == 0)
            printf("%ld%c", strtol(strchr(line, ':') + 1, NULL, 10), *line == 'R' ? ' ' : '\n');
    if (file)
        fclose(file);
}

int main(int argc, char **argv)
{
    MPI_Comm comm;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (int count = 1; count <= MOST && size <= MAX_RANKS; count *= 2)
        communicate(comm, count, (rank + 1) % size, (rank + size - 1) % size);
    if (rank == 0)
        print_resident();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
