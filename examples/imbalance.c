/* A ring of ranks in which rank 0 has the most work, so the others wait for it.
 *
 *     mpicc -O2 -o imbalance imbalance.c
 *     srun --mpi-volume -N2 -n4 ./imbalance
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { STEPS = 20, HALO = 131072 };

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void compute(double seconds)
{
    const double end = cpu_seconds() + seconds;

    while (cpu_seconds() < end)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

int main(int argc, char **argv)
{
    static double edge[HALO];
    static double halo[HALO];
    double residual = 1;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        compute(rank == 0 ? 0.08 : 0.01);
        MPI_Sendrecv(edge, HALO, MPI_DOUBLE, (rank + 1) % size, 0, halo, HALO, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%d steps on %d ranks\n", STEPS, size);
    MPI_Finalize();
    return 0;
}
