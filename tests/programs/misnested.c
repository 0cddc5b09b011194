/* Ends regions out of turn, and prints whether each end succeeded. Each rank reduces 4 bytes in
 * "outer/inner", and 4 more in "after". */
#include <mpi.h>
#include <mpiacct.h>
#include <stdio.h>

static void reduce(void)
{
    int value = 1;

    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void end(const char *name)
{
    printf("%s %s\n", name, mpiacct_region_end(name) == 0 ? "ended" : "failed");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    mpiacct_region_begin("outer");
    mpiacct_region_begin("inner");
    reduce();
    end("outer");
    end("stray");
    mpiacct_region_begin("after");
    reduce();
    end("after");
    mpiacct_region_begin("open\033|");
    MPI_Finalize();
    return 0;
}
