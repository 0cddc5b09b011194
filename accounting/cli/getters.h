/* How each field finds its value: see struct field. */
#ifndef MPIACCT_CLI_GETTERS_H
#define MPIACCT_CLI_GETTERS_H

#include "accounting/cli/row.h"
#include "accounting/cli/value.h"

typedef bool getter(const struct row *row, size_t argument, struct value *value);

/* Begins a definition. Most getters take no argument. */
#define GETTER(name) \
    bool name(const struct row *row, G_GNUC_UNUSED size_t argument, struct value *value)

/* The argument is an offset in Details: the job's, or the step's in a step's row. */
getter get_job_detail, get_detail;

/* The same for the job, where sacct's line for a step has a blank or the step's start. */
getter get_job_only_detail, get_queue_time;

/* The argument is an enum metric. */
getter get_metric, get_wire;

/* The argument is an enum tally. */
getter get_tally, get_efficiency, get_rank_count, get_rank_flag, get_core_time;

getter get_age;

/* The argument is whether the id is raw. */
getter get_job_id;

getter get_group, get_cpu_time, get_run, get_bound_cpus, get_packets;

getter get_job_name, get_user, get_uid, get_cluster, get_state, get_exit_code, get_start, get_end,
    get_elapsed, get_total_cpu, get_mpi_percent, get_ranks_expected, get_partial, get_program,
    get_library, get_node, get_rank, get_source, get_last_call, get_note;

getter get_function, get_size, get_bytes, get_mean_time, get_least_time, get_greatest_time,
    get_waiting, get_transfer, get_region, get_region_tree, get_region_time, get_peer,
    get_peer_node;

/* The argument is an offset in Region. */
getter get_region_count;

#endif
