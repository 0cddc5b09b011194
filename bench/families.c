/* Runs each family of MPI call on one rank, at two sizes ten times apart, and prints
 * "result FAMILY/SIZE NANOSECONDS_PER_CALL". Under callgrind it also makes a dump for each, named
 * "FAMILY/SIZE CALLS".
 *
 * Usage: families [FAMILY...] */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <valgrind/callgrind.h>

#include "common/clock.h"

enum { MOST = 10000, WARM_UP_MS = 12, LEAST_CALLS = 400 };

#define WORLD MPI_COMM_WORLD

static double in[MOST];
static double out[MOST];
static int counts[MOST];
static int zeros[MOST];
static MPI_Aint places[MOST];
static MPI_Datatype types[MOST];
static MPI_Request requests[MOST];
static MPI_Comm comms[MOST];
static MPI_Win window;
static MPI_File file;

/* A family's run returns the number of its calls. */

static int blocking(int size)
{
    MPI_Irecv(in, size, MPI_DOUBLE, 0, 0, WORLD, requests);
    MPI_Send(out, size, MPI_DOUBLE, 0, 0, WORLD);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Isend(out, size, MPI_DOUBLE, 0, 0, WORLD, requests);
    MPI_Recv(in, size, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    return 6;
}

static void post_receives(int size)
{
    for (int i = 0; i < size; i++)
        MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
}

static int waitall(int size)
{
    post_receives(size / 2);
    for (int i = size / 2; i < size; i++)
        MPI_Isend(out, 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
    MPI_Waitall(size, requests, MPI_STATUSES_IGNORE);
    return size + 1;
}

/* Messages of changing sizes, all shorter than their buffers. */
static int uneven(int size)
{
    for (int i = 0; i < size; i++) {
        MPI_Irecv(in, MOST, MPI_DOUBLE, 0, 0, WORLD, &requests[0]);
        MPI_Isend(out, i, MPI_DOUBLE, 0, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return 3 * size;
}

static int testany(int size)
{
    int index;
    int done;

    MPI_Testany(size, requests, &index, &done, MPI_STATUS_IGNORE);
    return 1;
}

static void satisfy_receives(int size)
{
    for (int i = 0; i < size; i++)
        MPI_Send(out, 1, MPI_DOUBLE, 0, 0, WORLD);
    MPI_Waitall(size, requests, MPI_STATUSES_IGNORE);
}

static void make_persistent(int size)
{
    for (int i = 0; i < size; i += 2) {
        MPI_Recv_init(&in[i], 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
        MPI_Send_init(out, 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i + 1]);
    }
}

static int start(int size)
{
    for (int i = 0; i < size; i++)
        MPI_Start(&requests[i]);
    MPI_Waitall(size, requests, MPI_STATUSES_IGNORE);
    return size + 1;
}

static int startall(int size)
{
    MPI_Startall(size, requests);
    MPI_Waitall(size, requests, MPI_STATUSES_IGNORE);
    return 2;
}

static void free_requests(int size)
{
    for (int i = 0; i < size; i++)
        MPI_Request_free(&requests[i]);
}

static int probes(int size)
{
    int found;

    for (int i = 0; i < size; i++)
        MPI_Isend(out, 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
    for (int i = 0; i < size; i++) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(size, requests, MPI_STATUSES_IGNORE);
    return 4 * size + 1;
}

static int collectives(int size)
{
    MPI_Barrier(WORLD);
    MPI_Bcast(in, size, MPI_DOUBLE, 0, WORLD);
    MPI_Allreduce(out, in, size, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Alltoallv(out, &size, zeros, MPI_DOUBLE, in, &size, zeros, MPI_DOUBLE, WORLD);
    return 4;
}

/* The rank is its own neighbour many times over, and so has as many blocks as in a larger run. */
static void make_graph(int size)
{
    for (int i = 0; i < size; i++) {
        counts[i] = 1;
        places[i] = (MPI_Aint)sizeof(double) * i;
        types[i] = i % 2 ? MPI_DOUBLE : MPI_INT;
    }
    MPI_Dist_graph_create_adjacent(WORLD, size, zeros, counts, size, zeros, counts, MPI_INFO_NULL,
                                   false, comms);
}

static int alltoallw(int size)
{
    MPI_Alltoallw(out, &size, zeros, types, in, &size, zeros, types, WORLD);
    MPI_Neighbor_alltoallw(out, counts, places, types, in, counts, places, types, *comms);
    return 2;
}

static void free_graph(int size)
{
    (void)size;
    MPI_Comm_free(comms);
}

static void open_window(int size)
{
    void *base;

    MPI_Win_allocate((MPI_Aint)sizeof(double) * 3 * size, sizeof(double), MPI_INFO_NULL, WORLD,
                     &base, &window);
    MPI_Win_lock_all(0, window);
}

static int one_sided(int size)
{
    for (int i = 0; i < size; i++) {
        MPI_Put(out, 1, MPI_DOUBLE, 0, i, 1, MPI_DOUBLE, window);
        MPI_Get(&in[i], 1, MPI_DOUBLE, 0, size + i, 1, MPI_DOUBLE, window);
        MPI_Accumulate(out, 1, MPI_DOUBLE, 0, 2 * size + i, 1, MPI_DOUBLE, MPI_SUM, window);
    }
    MPI_Win_flush(0, window);
    return 3 * size + 1;
}

static void close_window(int size)
{
    (void)size;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void send_to_self(MPI_Datatype type, MPI_Comm comm)
{
    MPI_Sendrecv(out, 1, type, 0, 0, in, 1, type, 0, 0, comm, MPI_STATUS_IGNORE);
}

static int type_churn(int size)
{
    for (int i = 0; i < size; i++) {
        MPI_Type_contiguous(2, MPI_INT, &types[i]);
        MPI_Type_commit(&types[i]);
        send_to_self(types[i], WORLD);
    }
    for (int i = 0; i < size; i++)
        MPI_Type_free(&types[i]);
    return 4 * size;
}

static int comm_churn(int size)
{
    for (int i = 0; i < size; i++) {
        if (i % 2)
            MPI_Comm_dup(WORLD, &comms[i]);
        else
            MPI_Comm_split(WORLD, 0, 0, &comms[i]);
        send_to_self(MPI_DOUBLE, comms[i]);
        MPI_Bcast(in, 1, MPI_DOUBLE, 0, comms[i]);
    }
    for (int i = 0; i < size; i++)
        MPI_Comm_free(&comms[i]);
    return 4 * size;
}

static void open_file(int size)
{
    (void)size;
    MPI_File_open(WORLD, "families.data",
                  MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
}

static int files(int size)
{
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    for (int i = 0; i < size; i++) {
        MPI_File_write_at(file, (MPI_Offset)sizeof(double) * i, out, 1, MPI_DOUBLE,
                          MPI_STATUS_IGNORE);
        MPI_File_read(file, in, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
    }
    return 2 * size + 1;
}

static void close_file(int size)
{
    (void)size;
    MPI_File_close(&file);
}

static const struct family {
    const char *name;
    int size;
    int (*run)(int size);
    void (*begin)(int size);
    void (*end)(int size);
} families[] = {
    {"blocking", 1, blocking, NULL, NULL},
    {"exchange", 2, waitall, NULL, NULL},
    {"uneven", 10, uneven, NULL, NULL},
    {"waitall", MOST / 10, waitall, NULL, NULL},
    {"testany", 10, testany, post_receives, satisfy_receives},
    {"start", 10, start, make_persistent, free_requests},
    {"startall", 10, startall, make_persistent, free_requests},
    {"probes", 10, probes, NULL, NULL},
    {"collectives", 1, collectives, NULL, NULL},
    {"alltoallw", 10, alltoallw, make_graph, free_graph},
    {"one-sided", 10, one_sided, open_window, close_window},
    {"types", 100, type_churn, NULL, NULL},
    {"comms", 10, comm_churn, NULL, NULL},
    {"files", 100, files, open_file, close_file},
};

static uint64_t begin_batch(void)
{
    CALLGRIND_ZERO_STATS;
    return monotonic_ns();
}

static void end_batch(const char *name, int size, uint64_t begun, int calls)
{
    const uint64_t ns = monotonic_ns() - begun;
    char label[64];

    snprintf(label, sizeof label, "%s/%d %d", name, size, calls);
    CALLGRIND_DUMP_STATS_AT(label);
    printf("result %s/%d %.2f\n", name, size, (double)ns / calls);
}

/* Batches take about 3 ms, so that some are undisturbed even on a busy machine. */
static void measure(const struct family *family, int size)
{
    int runs = 0;

    if (family->begin)
        family->begin(size);
    family->run(size);
    family->run(size);
    for (const uint64_t end = monotonic_ns() + WARM_UP_MS * NS_PER_MS; monotonic_ns() < end; runs++)
        family->run(size);
    for (int batch = RUNNING_ON_VALGRIND ? 1 : 8; batch > 0; batch--) {
        const uint64_t begun = begin_batch();
        int calls = 0;
        for (int i = 0; i <= runs / 4 || calls < LEAST_CALLS; i++)
            calls += family->run(size);
        end_batch(family->name, size, begun, calls);
    }
    if (family->end)
        family->end(size);
}

static bool wanted(char **names, const char *name)
{
    for (char **given = names; *given; given++)
        if (strcmp(*given, name) == 0)
            return true;
    return !*names;
}

int main(int argc, char **argv)
{
    static char output[1 << 16];
    int ranks;

    uint64_t begun = begin_batch();
    MPI_Init(&argc, &argv);
    /* Writing would wake the launcher, in the rank's place. */
    setvbuf(stdout, output, _IOFBF, sizeof output);
    MPI_Comm_size(WORLD, &ranks);
    end_batch("init", ranks, begun, 1);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (wanted(argv + 1, families[i].name)) {
            measure(&families[i], families[i].size);
            measure(&families[i], 10 * families[i].size);
        }
    begun = begin_batch();
    MPI_Finalize();
    end_batch("finalize", ranks, begun, 1);
    return 0;
}
