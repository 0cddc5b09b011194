/* ailing AILMENT SECONDS: loses most of its time in the way that is named. Sleep stands in for
 * work wherever it can, so that the outcome holds on a busy machine. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_US = 200000, BATCH = 1000, LARGE = 8 << 20 };

static int rank;
static int size;
static char *out;
static char *in;

static void healthy(void)
{
    usleep(5 * PAUSE_US);
}

static void imbalance(void)
{
    if (rank == 1)
        usleep(PAUSE_US);
}

static void slow_node(void)
{
    if (rank >= size / 2)
        usleep(PAUSE_US);
}

static void spin(void)
{
    for (const double start = MPI_Wtime(); MPI_Wtime() - start < 0.2;)
        continue;
}

static void tiny(void)
{
    MPI_Request requests[2 * BATCH];

    for (int i = 0; i < BATCH; i++) {
        MPI_Irecv(in + i, 1, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(out, 1, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, &requests[BATCH + i]);
    }
    MPI_Waitall(2 * BATCH, requests, MPI_STATUSES_IGNORE);
}

static void large(void)
{
    MPI_Sendrecv(out, LARGE, MPI_CHAR, rank ^ 1, 0, in, LARGE, MPI_CHAR, rank ^ 1, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void collective(void)
{
    MPI_Alltoall(out, LARGE / size, MPI_CHAR, in, LARGE / size, MPI_CHAR, MPI_COMM_WORLD);
}

static void file_io(void)
{
    MPI_File file;

    MPI_File_open(MPI_COMM_WORLD, "ailing.data",
                  MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, (MPI_Offset)rank * LARGE, out, LARGE, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Rank 2 keeps the others waiting until the file "go" appears. */
static void straggler(void)
{
    large();
    while (rank == 2 && access("go", F_OK) != 0)
        usleep(PAUSE_US / 4);
}

static const struct ailment {
    const char *name;
    void (*round)(void);
    int rounds; /* between two looks at the clock */
} ailments[] = {
    {"healthy", healthy, 1},
    {"imbalance", imbalance, 1},
    {"slow-node", slow_node, 1},
    {"spin", spin, 1},
    {"tiny", tiny, 50},
    {"large", large, 10},
    {"file-io", file_io, 4},
    {"collective", collective, 4},
    {"straggler", straggler, 1},
    {"start-up", NULL, 0},
    {0},
};

int main(int argc, char **argv)
{
    const struct ailment *ailment = ailments;

    while (argc == 3 && ailment->name && strcmp(ailment->name, argv[1]) != 0)
        ailment++;
    if (argc != 3 || !ailment->name)
        return fputs("usage: ailing AILMENT SECONDS\n", stderr), EXIT_FAILURE;
    out = calloc(1, LARGE);
    in = calloc(1, LARGE);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const double end = MPI_Wtime() + strtod(argv[2], NULL);
    for (int going_on = ailment->rounds > 0; going_on;) {
        for (int i = 0; i < ailment->rounds; i++)
            ailment->round();
        going_on = MPI_Wtime() < end;
        MPI_Allreduce(MPI_IN_PLACE, &going_on, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    free(out);
    free(in);
    return EXIT_SUCCESS;
}
