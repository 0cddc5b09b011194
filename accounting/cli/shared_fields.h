/* What the tables of mpiacct and mpiacct-report have in common, so that a field's name means the
 * same in both. A table adds its own part of the row: views, getter and argument. */
#ifndef MPIACCT_CLI_SHARED_FIELDS_H
#define MPIACCT_CLI_SHARED_FIELDS_H

#define KIND_OF_COUNT VALUE_COUNT
#define KIND_OF_BYTES VALUE_BYTES
#define KIND_OF_MICROSECONDS VALUE_DURATION

// clang-format off
/* From a row of common/metrics.h. The column is as wide as its name or its usual values. */
#define FIELD_OF_METRIC(key, name, kind, help, ...) \
    {name, #key, sizeof(name) > 11 ? (int)sizeof(name) - 1 : 10, kind, __VA_ARGS__, help}

#define FIELD_TOTAL_CPU(...) \
    {"TotalCPU", "total_cpu", 10, VALUE_DURATION, __VA_ARGS__, "UserCPU plus SystemCPU"}
#define FIELD_NET_PACKETS(...) \
    {"NetPackets", "net_packets", 10, VALUE_COUNT, __VA_ARGS__, "NetPacketsOut plus NetPacketsIn"}
#define FIELD_MPI_PCT(...) \
    {"MPIPct", "mpi_pct", 6, VALUE_PERCENT, __VA_ARGS__, "MPITime as a percentage of RankTime"}
#define FIELD_MPI_CORE_HOURS(...) \
    {"MPICoreHours", "mpi_core_hours", 12, VALUE_RATIO, __VA_ARGS__, \
     "each rank's MPITime in hours, times the CPUs allocated to it"}
#define FIELD_LOST_CORE_HOURS(...) \
    {"LostCoreHours", "lost_core_hours", 13, VALUE_RATIO, __VA_ARGS__, \
     "MPICoreHours, and the same for InitTime and FinalizeTime"}
#define FIELD_LOAD_BALANCE(...) \
    {"LoadBalance", "load_balance", 11, VALUE_RATIO, __VA_ARGS__, \
     "the ranks' mean time outside MPI, over the greatest; runs are weighted by RankTime"}
#define FIELD_COMM_EFF(...) \
    {"CommEff", "comm_eff", 7, VALUE_RATIO, __VA_ARGS__, \
     "the greatest time outside MPI, over the run's length; weighted likewise"}
#define FIELD_PARALLEL_EFF(...) \
    {"ParallelEff", "parallel_eff", 11, VALUE_RATIO, __VA_ARGS__, \
     "a run's LoadBalance times its CommEff; weighted likewise"}
#define FIELD_SIZE(width, ...) \
    {"Size", "size", width, VALUE_BYTES, __VA_ARGS__, \
     "the size class: from this many bytes to below twice as many"}
#define FIELD_MEAN(...) {"Mean", "mean", 6, VALUE_SPAN, __VA_ARGS__, "the mean time of a call"}

/* The same times as numbers, whose width depends on how much a row adds up. */
#define FIELD_TOTAL_CPU_RAW(width, ...) \
    {"TotalCPURaw", "total_cpu_raw", width, VALUE_SECONDS, __VA_ARGS__, "TotalCPU in seconds"}
#define FIELD_MPI_TIME_RAW(width, ...) \
    {"MPITimeRaw", "mpi_time_raw", width, VALUE_SECONDS, __VA_ARGS__, "MPITime in seconds"}
#define FIELD_MPI_CORE_TIME_RAW(width, ...) \
    {"MPICoreTimeRaw", "mpi_core_time_raw", width, VALUE_SECONDS, __VA_ARGS__, \
     "MPICoreHours in seconds"}
#define FIELD_LOST_CORE_TIME_RAW(width, ...) \
    {"LostCoreTimeRaw", "lost_core_time_raw", width, VALUE_SECONDS, __VA_ARGS__, \
     "LostCoreHours in seconds"}
// clang-format on

#define NO_FIELD(...)

#endif
