/* How many bytes has my process moved so far?
 *
 *     mpicc -o counters counters.c $(pkg-config --cflags --libs mpiacct)
 *     srun --mpi-volume -N2 ./counters
 *     mpiacct -j JOB --regions
 */
#include <inttypes.h>
#include <mpi.h>
#include <mpiacct.h>
#include <stdio.h>

enum { STEPS = 3, HALO = 1000 };

static void solve_step(int rank, int size)
{
    static double edge[HALO];
    static double halo[HALO];
    double residual = 1;

    mpiacct_region_begin("solve");
    mpiacct_region_begin("halo");
    MPI_Sendrecv(edge, HALO, MPI_DOUBLE, (rank + 1) % size, 0, halo, HALO, MPI_DOUBLE,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    mpiacct_region_end("halo");
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    mpiacct_region_end("solve");
}

static void report(int step)
{
    struct mpiacct_counters all;
    struct mpiacct_counters reduce;

    if (mpiacct_read(&all) != 0 || mpiacct_read_function("MPI_Allreduce", &reduce) != 0) {
        printf("step %d: nothing is counting\n", step);
        return;
    }
    printf("step %d: sent %" PRIu64 " (%" PRIu64 " in MPI_Allreduce), received %" PRIu64
           ", messages %" PRIu64 ", %.6f s in MPI\n",
           step, all.sent, reduce.sent, all.received, all.messages, all.mpi_seconds);
}

int main(int argc, char **argv)
{
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 1; step <= STEPS; step++) {
        solve_step(rank, size);
        if (rank == 0)
            report(step);
    }
    MPI_Finalize();
    return 0;
}
