/* Times MPI calls on two ranks. Rank 0 prints "result PATTERN NANOSECONDS_PER_CALL" for each
 * pattern, and the same for a read of the cycle counter and for mpiacct_read. "beyond" is what a
 * ping-pong takes beyond a bare one.
 *
 * Usage: calls [derived] [threads | two-threads]
 *   derived       use a derived datatype and sub-communicators
 *   threads       ask for MPI_THREAD_MULTIPLE, and let a second thread make one call first
 *   two-threads   run on one rank, whose two threads call at once; there is no ping-pong then */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "pmpi/backend/stopwatch.h"
#include "pmpi/mpiacct.h"

/* calls.f90 has these too. */
#define REPLACEABLE(name) \
    void name(void);      \
    __attribute__((weak)) void name(void)

static bool two_threads;
static pthread_barrier_t both;
static MPI_Comm world;
static MPI_Datatype word; /* 8 bytes */
static int rank;

static _Thread_local int thread; /* 0 or 1 */
static _Thread_local MPI_Comm self;
static _Thread_local double in[1];
static _Thread_local double out[1];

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

REPLACEABLE(iprobe)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, world, &found, MPI_STATUS_IGNORE);
}

REPLACEABLE(exchange)
{
    MPI_Request requests[2];

    MPI_Irecv(in, 1, word, rank, 1 + thread, world, &requests[0]);
    MPI_Isend(out, 1, word, rank, 1 + thread, world, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

REPLACEABLE(allreduce)
{
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, self);
}

static void bounce(__typeof__(MPI_Send) *send, __typeof__(MPI_Recv) *receive)
{
    if (rank == 0)
        send(out, 1, word, 1, 3, world);
    receive(in, 1, word, 1 - rank, 3, world, MPI_STATUS_IGNORE);
    if (rank == 1)
        send(out, 1, word, 0, 3, world);
}

REPLACEABLE(pingpong)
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
    bool in_threads;
} patterns[] = {
    {"cycles", cycles, 1, 4000000, false},      {"iprobe", iprobe, 1, 3000000, true},
    {"exchange", exchange, 3, 1000000, true},   {"allreduce", allreduce, 1, 4000000, true},
    {"read", read_counters, 1, 1000000, false},
};

static double time_runs(const struct pattern *pattern, int runs)
{
    if (two_threads)
        pthread_barrier_wait(&both);
    else
        MPI_Barrier(world);
    const double start = MPI_Wtime();
    for (int i = 0; i < runs; i++)
        pattern->run();
    return (MPI_Wtime() - start) * 1e9 / runs / pattern->calls;
}

/* Threads wait for the library's locks, and so get fewer runs. */
static void time_patterns(void)
{
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (two_threads && !patterns[i].in_threads)
            continue;
        const int runs = patterns[i].runs / (two_threads ? 10 : 1);
        time_runs(&patterns[i], runs / 4);
        const double ns = time_runs(&patterns[i], runs);
        if (rank == 0 && thread == 0)
            printf("result %s %.2f\n", patterns[i].name, ns);
    }
}

/* A ping-pong's time depends on which cores a virtual machine is given, and that keeps changing.
 * So it takes turns with a bare one. */
static void time_pingpong(void)
{
    enum { TURNS = 20, RUNS = 15000 };
    static const struct pattern bare = {.run = bare_pingpong, .calls = 2};
    static const struct pattern usual = {.run = pingpong, .calls = 2};

    time_runs(&usual, 2 * RUNS);
    double before = time_runs(&bare, RUNS);
    for (int i = 0; i < TURNS; i++) {
        const double ns = time_runs(&usual, RUNS);
        const double after = time_runs(&bare, RUNS);
        if (rank == 0)
            printf("result pingpong %.2f\nresult beyond %.2f\n", ns, ns - (before + after) / 2);
        before = after;
    }
}

static void *second_thread(void *own_comm)
{
    thread = 1;
    self = *(MPI_Comm *)own_comm;
    if (two_threads)
        time_patterns();
    else
        iprobe();
    return NULL;
}

static bool given(char **arguments, const char *name)
{
    while (*arguments && strcmp(*arguments, name) != 0)
        arguments++;
    return *arguments != NULL;
}

int main(int argc, char **argv)
{
    static char output[BUFSIZ];
    int level;
    pthread_t second;
    MPI_Comm second_self;

    two_threads = given(argv, "two-threads");
    const bool threads = two_threads || given(argv, "threads");
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    /* Writing would wake the launcher, in a rank's place. */
    setvbuf(stdout, output, _IOFBF, sizeof output);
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
    MPI_Comm_dup(self, &second_self);
    pthread_barrier_init(&both, NULL, 2);
    if (threads)
        pthread_create(&second, NULL, second_thread, &second_self);
    time_patterns();
    if (!two_threads)
        time_pingpong();
    if (threads)
        pthread_join(second, NULL);
    MPI_Finalize();
    return 0;
}
