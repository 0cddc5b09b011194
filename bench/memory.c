/* Uses a dozen MPI functions at 16 message sizes, with 64 requests pending. Rank 0 then prints its
 * resident memory in KiB, and the anonymous part of that.
 *
 * Other libraries' code and MPI's shared segments are left out. The kernel maps their pages in
 * groups, so what is resident there changes by hundreds of KiB from run to run, and the more so the
 * more ranks there are. */
#include <mpi.h>
#include <stdbool.h>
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
    FILE *const file = fopen("/proc/self/smaps", "re");
    char line[4096];
    bool ours = false;
    long resident = 0;
    long anonymous = 0;

    while (file && fgets(line, sizeof line, file)) {
        const char *const value = line + strcspn(line, " ");
        const long kib = strtol(value, NULL, 10);
        if (value[-1] != ':')
            ours = strstr(line, "mpiacct") != NULL;
        else if (strncmp(line, "Anonymous:", 10) == 0)
            anonymous += kib, resident += ours ? 0 : kib;
        else if (ours && strncmp(line, "Rss:", 4) == 0)
            resident += kib;
    }
    printf("%ld %ld\n", resident, anonymous);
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
