/* How much time did each process spend on each node? Rank 0 computes, rank 1 keeps the kernel
 * busy, and the others wait for both.
 *
 *     mpicc -o times times.c
 *     sbatch --mpi-volume -N2 --ntasks-per-node 2 --wrap 'mpirun --bind-to hwthread ./times'
 *     mpiacct -j JOB --ranks --times
 */
#include <fcntl.h>
#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

static const double busy_seconds = 0.3;

static struct rusage usage(void)
{
    struct rusage own;

    getrusage(RUSAGE_SELF, &own);
    return own;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void compute(void)
{
    const double end = seconds(usage().ru_utime) + busy_seconds;

    while (seconds(usage().ru_utime) < end)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
}

static void call_the_kernel(void)
{
    static char buffer[1 << 20];
    const double end = seconds(usage().ru_stime) + busy_seconds;
    const int zeros = open("/dev/zero", O_RDONLY);

    while (seconds(usage().ru_stime) < end && read(zeros, buffer, sizeof buffer) > 0)
        continue;
    close(zeros);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        compute();
    else if (rank == 1)
        call_the_kernel();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
