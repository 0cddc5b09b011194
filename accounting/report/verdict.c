#include "accounting/report/verdict.h"

#include "common/clock.h"

/* The POP centre calls an efficiency below 0.8 worth a look. */
#define NOTABLE 0.2
#define MOST 0.5

/* With fewer messages a second than this, their latency cannot be what takes the time. */
#define MANY_MESSAGES 10000
#define TINY_BYTES 1024

// clang-format off
const struct verdict verdicts[CAUSE_COUNT] = {
    [CAUSE_UNKNOWN] = {"unknown",
        "Check that the program uses MPI and is linked dynamically."},
    [CAUSE_START_UP] = {"start-up cost",
        "Do more work in each launch, or use fewer ranks. If MPI_Init itself is slow, try "
        "srun --mpi=pmix, and keep the program and its libraries on a fast file system."},
    [CAUSE_SHARED_CORES] = {"ranks sharing a core",
        "Give each rank a core of its own: drop --overcommit and --oversubscribe, and check the "
        "binding with srun --cpu-bind=verbose or mpirun --report-bindings."},
    [CAUSE_NONE] = {"nothing wrong",
        "Any further gain is in the program's own computation, which a CPU profiler shows."},
    [CAUSE_SLOW_NODE] = {"one slow node",
        "Run again with --exclude for that node. If the job is then faster, tell your "
        "administrator. If another node takes its place, those ranks have more work."},
    [CAUSE_IMBALANCE] = {"load imbalance",
        "Spread the work more evenly, and look for parts that only one rank runs. A faster "
        "network would not help."},
    [CAUSE_FILE_IO] = {"MPI-IO",
        "Read and write less often and in larger pieces, use the collective calls such as "
        "MPI_File_write_all, and stripe large files."},
    [CAUSE_COLLECTIVES] = {"time in collectives",
        "Remove barriers, merge small reductions, or overlap them with work through calls such as "
        "MPI_Iallreduce. Ranks that take turns at being late also wait here."},
    [CAUSE_TINY_MESSAGES] = {"many tiny messages",
        "Pack what goes to one peer into fewer, larger messages: each costs a latency whatever "
        "its size."},
    [CAUSE_POINT_TO_POINT] = {"time in point-to-point calls",
        "Post receives early and compute while messages travel, place neighbours on one node, or "
        "give each rank more work by using fewer."},
};
// clang-format on

struct symptoms symptoms_of_totals(const struct totals *totals)
{
    const uint64_t *const value = totals->metrics.value;
    const uint64_t window = value[METRIC_WINDOW];
    const uint64_t life =
        metric_sum(window, metric_sum(value[METRIC_INIT_TIME], value[METRIC_FINALIZE_TIME]));
    struct symptoms symptoms = {
        .measured = life > 0 && metrics_has(&totals->metrics, METRIC_MPI_TIME),
        .start_up = ratio(value[METRIC_INIT_TIME], life),
        .file_io = ratio(value[METRIC_MPIIO_TIME], window),
        .mpi = ratio(value[METRIC_MPI_TIME], window),
        .message_rate =
            (double)US_PER_S * ratio(value[METRIC_MESSAGES],
                                     elapsed(value[METRIC_MPIIO_TIME], value[METRIC_MPI_TIME])),
        .message_size = ratio(elapsed(value[METRIC_SENT_COLLECTIVE], value[METRIC_SENT]),
                              value[METRIC_MESSAGES]),
    };
    double communication;
    double parallel;

    symptoms.communication = symptoms.mpi;
    if (totals_efficiency(totals, TALLY_COMM_EFF, &communication) &&
        totals_efficiency(totals, TALLY_PARALLEL_EFF, &parallel)) {
        symptoms.communication = 1 - communication;
        symptoms.imbalance = communication - parallel;
    }
    return symptoms;
}

static enum cause cause_of_communication(const struct symptoms *symptoms)
{
    if (symptoms->file_io >= MOST * symptoms->communication)
        return CAUSE_FILE_IO;
    if (symptoms->collectives > MOST * symptoms->mpi)
        return CAUSE_COLLECTIVES;
    if (symptoms->message_rate >= MANY_MESSAGES && symptoms->message_size < TINY_BYTES)
        return CAUSE_TINY_MESSAGES;
    return CAUSE_POINT_TO_POINT;
}

/* A cause comes before those that it can pass for: ranks that share a core also wait for each
 * other, and a rank that is late also makes a collective slow. */
enum cause cause_of(const struct symptoms *symptoms)
{
    if (!symptoms->measured)
        return CAUSE_UNKNOWN;
    if (symptoms->start_up > MOST)
        return CAUSE_START_UP;
    if (symptoms->crowding >= NOTABLE)
        return CAUSE_SHARED_CORES;
    if (symptoms->imbalance + symptoms->communication < NOTABLE)
        return symptoms->start_up >= NOTABLE ? CAUSE_START_UP : CAUSE_NONE;
    if (symptoms->communication >= symptoms->imbalance)
        return cause_of_communication(symptoms);
    return symptoms->slow_node >= MOST * symptoms->imbalance ? CAUSE_SLOW_NODE : CAUSE_IMBALANCE;
}
