#include "accounting/cli/fields.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/cli/finish.h"
#include "accounting/cli/getters.h"
#include "accounting/cli/shared_fields.h"
#include "common/text.h"

enum { MAX_WIDTH = 4096 };

enum {
    JOBS = 1 << VIEW_JOBS,
    RANKS = 1 << VIEW_RANKS,
    NODES = 1 << VIEW_NODES,
    CALLS = 1 << VIEW_CALLS,
    RUNS = 1 << VIEW_RUNS,
    SUMS = JOBS | RANKS | NODES | RUNS,
    ALL = SUMS | CALLS,
    ALIAS = 0,  /* another field has the same value */
    LISTED = 0, /* its views name it in views.c */
};

#define DETAIL(member) offsetof(Query__Details, member)

#define METRIC_FIELD(id, key, name, unit, fold, help) \
    FIELD_OF_METRIC(key, name, KIND_OF_##unit, help, ALL, get_metric, METRIC_##id),
#define WIRE_FIELD(id, key, name, unit, fold, help) \
    FIELD_OF_METRIC(key, name, KIND_OF_##unit, help, JOBS | NODES, get_wire, METRIC_##id),
#define FLAG_FIELD(id, key, name, unit, fold, help) \
    FIELD_OF_METRIC(key, name, VALUE_FLAG, help, JOBS | NODES, get_metric, METRIC_##id),

// clang-format off
static const struct field all_fields[] = {
    {"JobID", "job_id", -12, VALUE_TEXT, ALL, get_job_id, false,
     "the job or step: 42, 42.0, 42_7, 42+1"},
    {"JobIDRaw", "job_id_raw", -12, VALUE_TEXT, JOBS, get_job_id, true,
     "the same, by the job's own number"},
    {"JobName", "job_name", 10, VALUE_TEXT, JOBS, get_job_name, 0, "the job's or step's name"},
    {"Cluster", "cluster", 10, VALUE_TEXT, JOBS, get_cluster, 0, "the job's cluster"},
    {"User", "user", 9, VALUE_TEXT, JOBS, get_user, 0, "the job's user"},
    {"UID", "uid", 6, VALUE_COUNT, JOBS, get_uid, 0, "that user's number"},
    {"Group", "group", 9, VALUE_TEXT, JOBS, get_group, 0, "the job's group"},
    {"GID", "gid", 6, VALUE_COUNT, JOBS, get_job_only_detail, DETAIL(gid), "that group's number"},
    {"Account", "account", 10, VALUE_TEXT, JOBS, get_job_detail, DETAIL(account),
     "the job's account"},
    {"Partition", "partition", 10, VALUE_TEXT, JOBS, get_job_only_detail, DETAIL(partition_name),
     "the job's partition"},
    {"QOS", "qos", 10, VALUE_TEXT, JOBS, get_job_only_detail, DETAIL(qos),
     "the job's quality of service"},
    {"WCKey", "wckey", 10, VALUE_TEXT, JOBS, get_job_only_detail, DETAIL(wckey), "the job's wckey"},
    {"State", "state", 10, VALUE_TEXT, JOBS, get_state, 0, "the job's or step's state"},
    {"ExitCode", "exit_code", 8, VALUE_TEXT, JOBS, get_exit_code, 0, "its exit status and signal"},
    {"Submit", "submit", 19, VALUE_DATE, JOBS, get_queue_time, DETAIL(submit_time),
     "when the job was submitted"},
    {"Eligible", "eligible", 19, VALUE_DATE, JOBS, get_queue_time, DETAIL(eligible_time),
     "when it became free to start"},
    {"Start", "start", 19, VALUE_DATE, JOBS, get_start, 0, "when the job or step started"},
    {"End", "end", 19, VALUE_DATE, JOBS, get_end, 0, "when it ended"},
    {"Elapsed", "elapsed", 10, VALUE_ELAPSED, JOBS, get_elapsed, 0, "how long it ran"},
    {"ElapsedRaw", "elapsed_raw", 10, VALUE_COUNT, ALIAS, get_elapsed, 0, "Elapsed in seconds"},
    {"AllocCPUS", "alloc_cpus", 10, VALUE_COUNT, JOBS, get_detail, DETAIL(alloc_cpus), "its CPUs"},
    {"NCPUS", "ncpus", 10, VALUE_COUNT, ALIAS, get_detail, DETAIL(alloc_cpus), "the same"},
    {"CPUTime", "cpu_time", 10, VALUE_ELAPSED, JOBS, get_cpu_time, 0, "Elapsed times AllocCPUS"},
    {"CPUTimeRAW", "cpu_time_raw", 10, VALUE_COUNT, ALIAS, get_cpu_time, 0, "CPUTime in seconds"},
    {"AllocNodes", "alloc_nodes", 10, VALUE_COUNT, JOBS, get_detail, DETAIL(alloc_nodes),
     "its number of nodes"},
    {"NNodes", "nnodes", 8, VALUE_COUNT, ALIAS, get_detail, DETAIL(alloc_nodes), "the same"},
    {"NodeList", "node_list", 15, VALUE_TEXT, JOBS, get_detail, DETAIL(node_list), "its nodes"},
    {"NTasks", "ntasks", 8, VALUE_COUNT, JOBS | NODES, get_tally, TALLY_TASKS,
     "the tasks that were measured"},
    {"Ranks", "ranks", 6, VALUE_COUNT, JOBS | NODES | RUNS, get_tally, TALLY_RANKS,
     "the MPI ranks that were counted"},
    {"RanksExpected", "ranks_expected", 13, VALUE_COUNT, JOBS | RUNS, get_ranks_expected, 0,
     "Ranks, and those that its runs lack"},
    {"Partial", "partial", 7, VALUE_FLAG, ALL, get_partial, 0,
     "whether the job or step lacks ranks or nodes"},
    {"Age", "age", 10, VALUE_ELAPSED, JOBS, get_age, 0,
     "how old the latest figures of a running job or step are"},
    {"Run", "run", 4, VALUE_COUNT, RANKS | RUNS, get_run, 0,
     "the MPI_COMM_WORLD, counted from 1 within the job or the named step"},
    {"Rank", "rank", 6, VALUE_COUNT, RANKS, get_rank, 0,
     "the rank in MPI_COMM_WORLD, or a plain task's number"},
    {"Node", "node", 10, VALUE_TEXT, RANKS | NODES, get_node, 0, "the node"},
    {"CPUs", "cpus", 12, VALUE_TEXT, RANKS | NODES, get_bound_cpus, 0,
     "the CPUs that the rank, or the node's ranks, were bound to, as in 0-3,8"},
    {"Function", "function", -24, VALUE_TEXT, CALLS, get_function, 0, "the MPI function"},
    {"Program", "program", 12, VALUE_TEXT, SUMS, get_program, 0,
     "the program of the rank that ran longest"},
    {"MPILibrary", "mpi_library", 20, VALUE_TEXT, SUMS, get_library, 0, "its MPI library"},
    FIELD_TOTAL_CPU(SUMS, get_total_cpu, 0),
    FIELD_TOTAL_CPU_RAW(14, ALIAS, get_total_cpu, 0),
    METRICS_BY_KIND(METRIC_FIELD, WIRE_FIELD, FLAG_FIELD, NO_FIELD)
    FIELD_NET_PACKETS(JOBS | NODES, get_packets, 0),
    FIELD_MPI_TIME_RAW(14, ALIAS, get_metric, METRIC_MPI_TIME),
    FIELD_MPI_PCT(ALL, get_mpi_percent, 0),
    FIELD_MPI_CORE_HOURS(SUMS, get_core_time, TALLY_MPI_CORE_TIME),
    FIELD_MPI_CORE_TIME_RAW(14, ALIAS, get_core_time, TALLY_MPI_CORE_TIME),
    FIELD_LOST_CORE_HOURS(SUMS, get_core_time, TALLY_LOST_CORE_TIME),
    FIELD_LOST_CORE_TIME_RAW(15, ALIAS, get_core_time, TALLY_LOST_CORE_TIME),
    {"Sampled", "sampled", 7, VALUE_FLAG, ALL, get_rank_flag, TALLY_SAMPLED,
     "whether MPITime rests on a sample of the calls"},
    FIELD_LOAD_BALANCE(JOBS | RUNS, get_efficiency, TALLY_LOAD_BALANCE),
    FIELD_COMM_EFF(JOBS | RUNS, get_efficiency, TALLY_COMM_EFF),
    FIELD_PARALLEL_EFF(JOBS | RUNS, get_efficiency, TALLY_PARALLEL_EFF),
    {"Unfinished", "unfinished", 10, VALUE_COUNT, SUMS, get_rank_count, TALLY_UNFINISHED,
     "the ranks that did not reach MPI_Finalize"},
    {"LastCall", "last_call", 16, VALUE_TEXT, RANKS, get_last_call, 0,
     "the call that the rank was in when it ended"},
    {"Source", "source", 8, VALUE_TEXT, RANKS, get_source, 0,
     "how the rank's counts came: pmix, ledger or snapshot"},
    {"Note", "note", -40, VALUE_TEXT, RANKS, get_note, 0,
     "why the rank was not counted, or not fully"},
    FIELD_SIZE(4, LISTED, get_size, 0),
    {"Bytes", "bytes", 8, VALUE_BYTES, CALLS, get_bytes, 0,
     "what a function sent or what it received, whichever is more"},
    FIELD_MEAN(CALLS, get_mean_time, 0),
    {"Least", "least", 6, VALUE_SPAN, CALLS, get_least_time, 0, "the time of the fastest call"},
    {"Most", "most", 6, VALUE_SPAN, CALLS, get_greatest_time, 0, "the time of the slowest"},
    {"EstWait", "est_wait", 7, VALUE_SPAN, LISTED, get_waiting, 0,
     "an estimate of the size class's time spent waiting for other ranks"},
    {"EstXfer", "est_xfer", 7, VALUE_SPAN, LISTED, get_transfer, 0,
     "the rest of its time, spent in transfer"},
    {"Region", "region", -30, VALUE_TEXT, LISTED, get_region, 0,
     "the phase that the program marked, as in outer/inner"},
    {"RegionTree", "region_tree", -20, VALUE_TEXT, ALIAS, get_region_tree, 0,
     "its own name, indented by its depth"},
    {"RegionTime", "region_time", 10, VALUE_DURATION, LISTED, get_region_time, 0,
     "wall time in the region and those within it"},
    {"Entries", "entries", 7, VALUE_COUNT, LISTED, get_region_count,
     offsetof(Record__Region, entries), "how often the region was begun"},
    {"Misnested", "misnested", 9, VALUE_COUNT, LISTED, get_region_count,
     offsetof(Record__Region, misnested),
     "how often it was ended out of turn, never begun or left open"},
    {"Peer", "peer", 6, VALUE_COUNT, LISTED, get_peer, 0,
     "the rank that was sent to; blank if it is in another run"},
    {"PeerNode", "peer_node", 10, VALUE_TEXT, LISTED, get_peer_node, 0, "that rank's node"},
};
// clang-format on

const struct field_table job_fields = {all_fields, G_N_ELEMENTS(all_fields), "mpiacct"};

const struct field *fields_find(const struct field_table *table, const char *name,
                                struct error *error)
{
    const struct field *const fields = table->fields;
    const struct field *abbreviated = NULL;

    for (size_t i = 0; *name && i < table->count; i++) {
        if (g_ascii_strcasecmp(fields[i].name, name) == 0)
            return &fields[i];
        if (!abbreviated && g_ascii_strncasecmp(fields[i].name, name, strlen(name)) == 0)
            abbreviated = &fields[i];
    }
    if (!abbreviated)
        error_set(error, "there is no field \"%s\": %s -e lists them", name, table->command);
    return abbreviated;
}

static bool parse_width(const char *name, const char *text, int *width, struct error *error)
{
    const bool left = *text == '-';
    uint64_t size;

    if (!text_to_number(text + left, MAX_WIDTH, &size) || size == 0)
        return fail(error, "the width of %s cannot be \"%s\": use 1 to %d, or -1 to -%d", name,
                    text, MAX_WIDTH, MAX_WIDTH);
    *width = left ? -(int)size : (int)size;
    return true;
}

static bool parse_item(const struct field_table *table, char *item, GArray *columns,
                       struct error *error)
{
    const char *const name = strsep(&item, "%");
    const bool all = g_ascii_strcasecmp(name, "all") == 0;
    const struct field *const first = all ? table->fields : fields_find(table, name, error);
    int width = 0;

    if (!first || (item && !parse_width(name, item, &width, error)))
        return false;
    for (size_t i = 0; i < (all ? table->count : 1); i++) {
        const struct column column = {&first[i], width ? width : first[i].width};
        g_array_append_val(columns, column);
    }
    return true;
}

bool fields_parse_in(const struct field_table *table, const char *list, GArray *columns,
                     struct error *error)
{
    const unsigned before = columns->len;
    char item[64];

    while (text_next_item(&list, item, sizeof item))
        if (!parse_item(table, item, columns, error))
            return false;
    return columns->len > before ||
           fail(error, "the format needs a field: %s -e lists them", table->command);
}

void fields_of_view(enum view view, GArray *columns)
{
    for (size_t i = 0; i < job_fields.count; i++) {
        const struct column column = {&all_fields[i], all_fields[i].width};
        if (all_fields[i].views >> view & 1)
            g_array_append_val(columns, column);
    }
}

bool fields_include(const GArray *columns, const char *name)
{
    for (unsigned i = 0; i < columns->len; i++)
        if (strcmp(g_array_index(columns, struct column, i).field->name, name) == 0)
            return true;
    return false;
}

bool field_get(const struct field *field, const struct row *row, struct value *value)
{
    value->kind = field->kind;
    value->unit = 0;
    return field->get(row, field->argument, value);
}

const char *field_blank(const struct field *field, const struct row *row)
{
    return field->get == get_end && (row->step ? row->step->details : row->job->details)->state
               ? "Unknown"
               : "";
}

bool field_is_sampled(const struct field *field, const struct row *row)
{
    return row->totals.tally[TALLY_SAMPLED] > 0 &&
           (field->get == get_mpi_percent || field->get == get_mean_time ||
            (field->get == get_metric && field->argument == METRIC_MPI_TIME));
}

void fields_print_and_exit(const struct field_table *table, struct error *error)
{
    for (size_t i = 0; i < table->count; i++)
        printf("%-15s %s\n", table->fields[i].name, table->fields[i].help);
    exit(finish_command(table->command, true, error));
}

void fields_describe(const struct field_table *table, const struct manual *manual)
{
    if (!manual->roff)
        return;
    manual_section(manual, "Fields");
    for (size_t i = 0; i < table->count; i++)
        manual_item(manual, table->fields[i].name, table->fields[i].help);
}
