/* Spends a known time in MPI, on two ranks. Each rank prints "truth RANK SECONDS".
 *
 * Usage: accuracy CASE [SECONDS]
 *
 * With no CASE it lists them. The truth never rests on timing a short call: it is the window less
 * the time of the computing, which is timed as it goes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"

enum { FINE_CALLS = 5000, MARGIN_ROUNDS = 5 };

static int rank;
static uint64_t outside; /* nanoseconds that were surely not in MPI */

/* The part of compute that lies outside its first and last reading of the clock. */
static uint64_t margin_ns;

static void compute(uint64_t ns)
{
    const uint64_t start = monotonic_ns();
    uint64_t now;

    while ((now = monotonic_ns()) - start < ns)
        continue;
    outside += now - start + margin_ns;
}

static uint64_t random_below(uint64_t bound)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + 1;
    return (state >> 33) % bound;
}

static int probe_nothing(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    (void)source, (void)tag, (void)comm, (void)status;
    return *found = 0;
}

static __typeof__(MPI_Iprobe) *volatile probe;

static void poll_often(uint64_t times)
{
    for (int found; times > 0; times--)
        probe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* Rank 1 computes before it answers, and rank 0 waits for that in MPI_Recv. */
static void ping_pong(uint64_t times, uint64_t delay)
{
    double word = 0;

    while (times-- > 0) {
        if (rank == 0)
            MPI_Send(&word, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&word, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1 && delay > 0 && times == 0)
            compute(delay);
        if (rank == 1)
            MPI_Send(&word, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
}

static void long_waits(void)
{
    ping_pong(1, 50 * NS_PER_MS);
    compute(30 * NS_PER_MS);
}

static void only_short_calls(void)
{
    poll_often(1000000);
}

static void bursts(void)
{
    poll_often(200000);
    compute(10 * NS_PER_MS);
}

static void fine_round(void)
{
    for (int i = 0; i < FINE_CALLS; i++) {
        poll_often(1);
        compute(100 + random_below(400));
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The median of what is left over in a few rounds with no MPI in them. */
static void measure_margin(void)
{
    const uint64_t resumed = outside - monotonic_ns();
    uint64_t margins[MARGIN_ROUNDS];

    probe = probe_nothing;
    margin_ns = 0;
    for (int i = 0; i < MARGIN_ROUNDS; i++) {
        const uint64_t start = monotonic_ns();
        outside = 0;
        fine_round();
        margins[i] = (monotonic_ns() - start - outside + FINE_CALLS / 2) / FINE_CALLS;
    }
    qsort(margins, MARGIN_ROUNDS, sizeof *margins, by_value);
    margin_ns = margins[MARGIN_ROUNDS / 2];
    probe = MPI_Iprobe;
    outside = resumed + monotonic_ns();
}

/* Here a few nanoseconds of margin are 1%, so it must follow the machine's speed. */
static void fine_grained(void)
{
    measure_margin();
    for (int i = 0; i < 40; i++)
        fine_round();
}

static void uneven_gaps(void)
{
    for (int i = 0; i < 500; i++) {
        poll_often(1 + random_below(1000));
        compute(random_below(30 * NS_PER_US));
    }
}

static void rare_long_waits(void)
{
    ping_pong(100000 + random_below(100000), 20 * NS_PER_MS + random_below(200 * NS_PER_MS));
    compute(random_below(100 * NS_PER_MS));
}

/* Delays shorter than the kernel's tick, both inside calls and between them. */
static void rare_short_waits(void)
{
    for (int i = 0; i < 10; i++) {
        ping_pong(1 + random_below(4000), 1 + random_below(2 * NS_PER_MS));
        ping_pong(1 + random_below(4000), 0);
        compute(random_below(NS_PER_MS));
    }
}

/* The last of many calls waits for less than a tick, and a longer computation follows. */
static void wait_then_compute(void)
{
    ping_pong(4000, NS_PER_MS);
    compute(12 * NS_PER_MS + random_below(NS_PER_MS));
}

static const struct {
    const char *name;
    void (*round)(void);
} cases[] = {
    {"long-waits", long_waits},
    {"only-short-calls", only_short_calls},
    {"bursts", bursts},
    {"fine-grained", fine_grained},
    {"uneven-gaps", uneven_gaps},
    {"rare-long-waits", rare_long_waits},
    {"rare-short-waits", rare_short_waits},
    {"wait-then-compute", wait_then_compute},
};

int main(int argc, char **argv)
{
    void (*round)(void) = NULL;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc < 2)
            puts(cases[i].name);
        else if (strcmp(argv[1], cases[i].name) == 0)
            round = cases[i].round;
    }
    if (!round)
        return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
    const uint64_t length = (argc > 2 ? strtoull(argv[2], NULL, 10) : 5) * NS_PER_S;
    measure_margin();
    outside = 0;

    MPI_Init(&argc, &argv);
    const uint64_t start = monotonic_ns();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int more = 1; more;) {
        round();
        more = monotonic_ns() - start < length;
        MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    const uint64_t window = monotonic_ns() - start;
    MPI_Finalize();
    printf("truth %d %.6f\n", rank, (double)(window - outside) / 1e9);
    return EXIT_SUCCESS;
}
