/* Times MPI calls on two ranks. Rank 0 prints "PATTERN NANOSECONDS_PER_CALL" for each pattern, and
 * the same for a read of the cycle counter and for mpiacct_read.
 *
 * Usage: calls [derived] [threads]
 *   derived   use a derived datatype and sub-communicators
 *   threads   ask for MPI_THREAD_MULTIPLE */
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "pmpi/backend/stopwatch.h"
#include "pmpi/mpiacct.h"

static MPI_Comm world;
static MPI_Comm self;
static MPI_Datatype word; /* 8 bytes */
static int rank;
static double in[1];
static double out[1];

static void cycles(void)
{
    static volatile uint64_t sink;
    sink = read_cycles();
    (void)sink;
}

static void read_counters(void)
{
    struct mpiacct_counters counters;
    mpiacct_read(&counters);
}

static void iprobe(void)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, world, &found, MPI_STATUS_IGNORE);
}

static void exchange(void)
{
    MPI_Request requests[2];

    MPI_Irecv(in, 1, word, rank, 1, world, &requests[0]);
    MPI_Isend(out, 1, word, rank, 1, world, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void allreduce(void)
{
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, self);
}

static void bounce(__typeof__(MPI_Send) *send, __typeof__(MPI_Recv) *receive)
{
    if (rank == 0)
        send(out, 1, word, 1, 2, world);
    receive(in, 1, word, 1 - rank, 2, world, MPI_STATUS_IGNORE);
    if (rank == 1)
        send(out, 1, word, 0, 2, world);
}

static void pingpong(void)
{
    bounce(MPI_Send, MPI_Recv);
}

/* The library's own functions, past anything that is preloaded. */
static void *bare_send;
static void *bare_receive;

static void find_bare_functions(void)
{
    Dl_info library;

    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &library);
    void *const handle = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    bare_send = dlsym(handle, "PMPI_Send");
    bare_receive = dlsym(handle, "PMPI_Recv");
}

static void bare_pingpong(void)
{
    bounce(bare_send, bare_receive);
}

static const struct pattern {
    const char *name;
    void (*run)(void);
    int calls; /* of one rank, in one run */
    int runs;
} patterns[] = {
    {"cycles", cycles, 1, 4000000},       {"iprobe", iprobe, 1, 4000000},
    {"exchange", exchange, 3, 1500000},   {"allreduce", allreduce, 1, 8000000},
    {"before", bare_pingpong, 2, 100000}, {"pingpong", pingpong, 2, 300000},
    {"after", bare_pingpong, 2, 100000},  {"read", read_counters, 1, 1000000},
};

static double time_runs(const struct pattern *pattern, int runs)
{
    MPI_Barrier(world);
    const double start = MPI_Wtime();
    for (int i = 0; i < runs; i++)
        pattern->run();
    return (MPI_Wtime() - start) * 1e9 / runs / pattern->calls;
}

static bool given(char **arguments, const char *name)
{
    while (*arguments && strcmp(*arguments, name) != 0)
        arguments++;
    return *arguments != NULL;
}

int main(int argc, char **argv)
{
    int level;

    MPI_Init_thread(&argc, &argv, given(argv, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    find_bare_functions();
    world = MPI_COMM_WORLD;
    self = MPI_COMM_SELF;
    word = MPI_DOUBLE;
    if (given(argv, "derived")) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &world);
        MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &self);
        MPI_Type_contiguous(2, MPI_INT, &word);
        MPI_Type_commit(&word);
    }
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        time_runs(&patterns[i], patterns[i].runs / 4);
        const double ns = time_runs(&patterns[i], patterns[i].runs);
        if (rank == 0)
            printf("result %s %.2f\n", patterns[i].name, ns);
    }
    MPI_Finalize();
    return 0;
}
