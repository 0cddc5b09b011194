/* Leaves MPI_Send by longjmp and sleeps. The next call comes first from the same depth of the
 * stack, and then from further down, where a callback's would. */
#include <mpi.h>
#include <setjmp.h>
#include <unistd.h>

enum { NO_SUCH_RANK = 99, SLEEP_US = 300000 };

static jmp_buf landing;

static void escape(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(landing, 1);
}

static void fail_and_sleep(void)
{
    if (!setjmp(landing))
        MPI_Send(NULL, 0, MPI_INT, NO_SUCH_RANK, 0, MPI_COMM_WORLD);
    usleep(SLEEP_US);
}

static void call_from_below(void)
{
    volatile char depth[4096] = {0};

    MPI_Barrier(MPI_COMM_WORLD);
    usleep(SLEEP_US + depth[0]);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;

    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(escape, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    fail_and_sleep();
    MPI_Barrier(MPI_COMM_WORLD);
    fail_and_sleep();
    call_from_below();
    MPI_Finalize();
    return 0;
}
