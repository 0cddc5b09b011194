/* The numbers kept for each rank, which add up over nodes, steps and jobs. */
#ifndef MPIACCT_COMMON_METRICS_H
#define MPIACCT_COMMON_METRICS_H

#include <stdbool.h>
#include <stdint.h>

enum metric_unit { UNIT_COUNT, UNIT_BYTES, UNIT_MICROSECONDS };
enum metric_fold { FOLD_SUM, FOLD_MAX };

/* X(identifier, key in SQL and JSON, field for -o, unit, how ranks combine, help).
 * A row's position is its place in stored records: add rows at the end, and remove none.
 *
 * Only a node's totals have the NET metrics, which cover the whole of its step. Steps overlap, so a
 * sum over steps takes the JOB_NET twins, in which each byte is under just one of the job's steps.
 * METRICS_BY_KIND tells those apart, for the table of fields.
 */
#define METRICS(X) METRICS_BY_KIND(X, X, X, X)
#define METRICS_BY_KIND(X, WIRE, FLAG, TWIN)                                                       \
    X(USER_CPU, user_cpu, "UserCPU", MICROSECONDS, SUM, "CPU time in user mode")                   \
    X(SYSTEM_CPU, system_cpu, "SystemCPU", MICROSECONDS, SUM, "CPU time in the kernel")            \
    X(MAX_RSS, max_rss, "MaxRSS", BYTES, MAX, "peak resident memory of the largest process")       \
    X(WINDOW, rank_time, "RankTime", MICROSECONDS, SUM, "wall time from MPI_Init to MPI_Finalize") \
    X(MPI_TIME, mpi_time, "MPITime", MICROSECONDS, SUM, "wall time inside MPI calls")              \
    X(INIT_TIME, init_time, "InitTime", MICROSECONDS, SUM, "wall time in MPI_Init")                \
    X(FINALIZE_TIME, finalize_time, "FinalizeTime", MICROSECONDS, SUM,                             \
      "wall time in MPI_Finalize")                                                                 \
    X(CALLS, calls, "Calls", COUNT, SUM, "MPI calls that can block or move data")                  \
    X(SENT, sent, "Sent", BYTES, SUM, "bytes handed to MPI")                                       \
    X(RECEIVED, received, "Received", BYTES, SUM, "bytes got from MPI")                            \
    X(MESSAGES, messages, "Messages", COUNT, SUM, "point-to-point sends and one-sided operations") \
    X(SENT_COLLECTIVE, sent_collective, "SentCollective", BYTES, SUM,                              \
      "the part of Sent that went to collectives")                                                 \
    X(MPIIO_TIME, mpiio_time, "MPIIOTime", MICROSECONDS, SUM, "the part of MPITime in MPI-IO")     \
    X(FILE_READ, file_read, "FileRead", BYTES, SUM, "bytes read through MPI-IO")                   \
    X(FILE_WRITTEN, file_written, "FileWritten", BYTES, SUM, "bytes written through MPI-IO")       \
    X(SENT_ON_NODE, sent_on_node, "SentOnNode", BYTES, SUM,                                        \
      "the part of Sent that went to a rank on the same node")                                     \
    X(SENT_OFF_NODE, sent_off_node, "SentOffNode", BYTES, SUM,                                     \
      "the part of Sent that went to a rank on another node")                                      \
    X(SENT_INTERNAL, sent_internal, "SentInternal", BYTES, SUM,                                    \
      "bytes that the library sent to carry out collectives")                                      \
    X(MESSAGES_INTERNAL, messages_internal, "MessagesInternal", COUNT, SUM,                        \
      "the messages that those bytes were in")                                                     \
    WIRE(NET_SENT, net_sent, "NetSent", BYTES, SUM, "bytes that the nodes' interfaces sent")       \
    WIRE(NET_RECEIVED, net_received, "NetReceived", BYTES, SUM, "bytes that they received")        \
    WIRE(NET_PACKETS_OUT, net_packets_out, "NetPacketsOut", COUNT, SUM, "packets that they sent")  \
    WIRE(NET_PACKETS_IN, net_packets_in, "NetPacketsIn", COUNT, SUM, "packets that they received") \
    FLAG(NET_SHARED, net_shared, "NetShared", COUNT, MAX,                                          \
         "whether another job ran on a node meanwhile")                                            \
    TWIN(JOB_NET_SENT, job_net_sent, "JobNetSent", BYTES, SUM,                                     \
         "the part of NetSent that no other step has")                                             \
    TWIN(JOB_NET_RECEIVED, job_net_received, "JobNetReceived", BYTES, SUM,                         \
         "the part of NetReceived that no other step has")                                         \
    TWIN(JOB_NET_PACKETS_OUT, job_net_packets_out, "JobNetPacketsOut", COUNT, SUM,                 \
         "the part of NetPacketsOut that no other step has")                                       \
    TWIN(JOB_NET_PACKETS_IN, job_net_packets_in, "JobNetPacketsIn", COUNT, SUM,                    \
         "the part of NetPacketsIn that no other step has")

enum metric {
#define X(id, ...) METRIC_##id,
    METRICS(X)
#undef X
        METRIC_COUNT
};

struct metric_info {
    const char *key;
    const char *field;
    enum metric_unit unit;
    enum metric_fold fold;
    const char *help;
};

extern const struct metric_info metric_info[METRIC_COUNT];

/* The greatest value of any counter, so that it fits SQL's signed integers. Sums stop here. */
#define METRIC_MAX ((uint64_t)INT64_MAX)

/* A value that is not known is 0, with its bit in known clear. */
struct metrics {
    uint64_t known;
    uint64_t value[METRIC_COUNT];
};

/* a + b, or METRIC_MAX if that is less. */
uint64_t metric_sum(uint64_t a, uint64_t b);

/* The same limit for a number that is not negative. */
static inline uint64_t metric_of_real(double number)
{
    return number < (double)METRIC_MAX ? (uint64_t)number : METRIC_MAX;
}

bool metrics_has(const struct metrics *metrics, enum metric metric);
void metrics_set(struct metrics *metrics, enum metric metric, uint64_t value);

/* Combines one value with what is there, by the metric's own rule. */
void metrics_add(struct metrics *metrics, enum metric metric, uint64_t value);

/* Combines every known value of part into total. */
void metrics_fold(struct metrics *total, const struct metrics *part);

#endif
