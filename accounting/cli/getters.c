#include "accounting/cli/getters.h"

#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <time.h>

#include "accounting/cli/progress.h"
#include "accounting/model/jobid.h"
#include "common/clock.h"

static const Query__Details *details_of(const struct row *row)
{
    return row->step ? row->step->details : row->job->details;
}

static bool detail(const Query__Details *details, size_t offset, struct value *value)
{
    if (value->kind == VALUE_TEXT)
        return value_set_text(value, G_STRUCT_MEMBER(const char *, details, offset));
    for (unsigned i = 0; i < query__details__descriptor.n_fields; i++) {
        const ProtobufCFieldDescriptor *const field = &query__details__descriptor.fields[i];
        if (field->offset == offset)
            return value_set_number(
                value, G_STRUCT_MEMBER(protobuf_c_boolean, details, field->quantifier_offset),
                G_STRUCT_MEMBER(uint64_t, details, offset));
    }
    return false;
}

GETTER(get_job_detail)
{
    return detail(row->job->details, argument, value);
}

GETTER(get_job_only_detail)
{
    return !row_is_step(row) && get_job_detail(row, argument, value);
}

GETTER(get_queue_time)
{
    return row_is_step(row) ? get_start(row, 0, value) : get_job_detail(row, argument, value);
}

GETTER(get_detail)
{
    return detail(details_of(row), argument, value);
}

GETTER(get_metric)
{
    const struct metrics *const metrics = &row->totals.metrics;

    return value_set_number(value, metrics_has(metrics, (enum metric)argument),
                            metrics->value[argument]);
}

/* Steps may overlap, so a row that adds up a job's takes the twin. */
GETTER(get_wire)
{
    enum { TWIN = METRIC_JOB_NET_SENT - METRIC_NET_SENT };
    _Static_assert(METRIC_NET_PACKETS_IN + TWIN == METRIC_JOB_NET_PACKETS_IN, "in one order");

    return get_metric(row, row->step ? argument : argument + TWIN, value);
}

GETTER(get_packets)
{
    if (!get_wire(row, METRIC_NET_PACKETS_OUT, value))
        return false;
    const uint64_t out = value->number;
    return get_wire(row, METRIC_NET_PACKETS_IN, value) &&
           value_set_number(value, true, metric_sum(out, value->number));
}

/* For counts where 0 means that nothing was seen. */
GETTER(get_tally)
{
    return value_set_number(value, row->totals.tally[argument] > 0, row->totals.tally[argument]);
}

GETTER(get_efficiency)
{
    return totals_efficiency(&row->totals, (enum tally)argument, &value->real);
}

GETTER(get_rank_count)
{
    return value_set_number(value, row->totals.tally[TALLY_RANKS] > 0, row->totals.tally[argument]);
}

GETTER(get_rank_flag)
{
    return value_set_number(value, metrics_has(&row->totals.metrics, METRIC_MPI_TIME),
                            row->totals.tally[argument] > 0);
}

GETTER(get_job_id)
{
    _Static_assert(sizeof value->buffer >= JOB_ID_SIZE, "an id fits");
    jobid_of(row->job, row->step, argument, value->buffer);
    return value_set_text(value, value->buffer);
}

GETTER(get_job_name)
{
    if (value_set_text(value, details_of(row)->name) || !row->step)
        return value->text;
    return value_set_text(value,
                          row->step->step_id == STEP_BATCH ? "batch" : row->step->totals->program);
}

GETTER(get_user)
{
    if (row_is_step(row))
        return false;
    if (value_set_text(value, row->job->details->user_name))
        return true;
    const struct passwd *const user = getpwuid(row->job->uid);
    return value_set_text(value, user ? user->pw_name : NULL);
}

GETTER(get_uid)
{
    return value_set_number(value, !row_is_step(row), row->job->uid);
}

GETTER(get_group)
{
    /* A look-up can go over the network, and a listing has few groups. */
    static GHashTable *names;
    const Query__Details *const details = row->job->details;
    void *const gid = GUINT_TO_POINTER(details->gid); // NOLINT(performance-no-int-to-ptr)

    if (row_is_step(row) || !details->has_gid)
        return false;
    if (!names)
        names = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(names, gid)) {
        const struct group *const group = getgrgid((gid_t)details->gid);
        g_hash_table_insert(names, gid, group ? g_strdup(group->gr_name) : NULL);
    }
    return value_set_text(value, g_hash_table_lookup(names, gid));
}

GETTER(get_cluster)
{
    return value_set_text(value, row->job->cluster);
}

GETTER(get_state)
{
    const Query__Details *const details = details_of(row);

    if (!details->state && progress_is_running(row->job, row->step))
        return value_set_text(value, "RUNNING");
    if (!details->state || !details->has_cancelled_by)
        return value_set_text(value, details->state);
    snprintf(value->buffer, sizeof value->buffer, "%s by %" PRId64, details->state,
             details->cancelled_by);
    return value_set_text(value, value->buffer);
}

GETTER(get_exit_code)
{
    const Query__Details *const details = details_of(row);

    snprintf(value->buffer, sizeof value->buffer, "%" PRId64 ":%" PRId64, details->exit_code,
             details->exit_signal);
    return details->has_exit_code && value_set_text(value, value->buffer);
}

/* A step's own records tell its times until Slurm does. They cannot tell a job's. */
static bool step_time(const struct row *row, enum tally tally, struct value *value)
{
    const Query__Totals *const totals = row->step ? row->step->totals : NULL;

    return totals && totals->n_tally > tally &&
           value_set_number(value, totals->tally[tally] > 0, totals->tally[tally] / US_PER_S);
}

GETTER(get_start)
{
    const Query__Details *const details = details_of(row);

    return value_set_number(value, details->has_start_time, (uint64_t)details->start_time) ||
           step_time(row, TALLY_FIRST_US, value);
}

GETTER(get_end)
{
    const Query__Details *const details = details_of(row);

    return value_set_number(value, details->has_end_time, (uint64_t)details->end_time) ||
           (!progress_is_open(row->job, row->step) && step_time(row, TALLY_LAST_US, value));
}

GETTER(get_age)
{
    return value_set_number(value, progress_is_running(row->job, row->step),
                            progress_age(row->job, row->step));
}

GETTER(get_elapsed)
{
    if (!get_start(row, 0, value))
        return false;
    const uint64_t start = metric_sum(value->number, (uint64_t)details_of(row)->suspended);
    const bool ended = get_end(row, 0, value);
    const uint64_t end = ended ? value->number : (uint64_t)time(NULL);
    return value_set_number(value, ended || !row->job->details->has_end_time, elapsed(start, end));
}

GETTER(get_cpu_time)
{
    const Query__Details *const details = details_of(row);

    return details->has_alloc_cpus && get_elapsed(row, 0, value) &&
           value_set_number(value, true, value->number * (uint64_t)details->alloc_cpus);
}

GETTER(get_core_time)
{
    const uint64_t us = row->totals.tally[argument];

    value->real = (double)us / (double)(S_PER_HOUR * US_PER_S);
    return value_set_number(
        value, !row->call && !row->region && metrics_has(&row->totals.metrics, METRIC_MPI_TIME),
        us);
}

GETTER(get_total_cpu)
{
    return totals_cpu_time(&row->totals, &value->number);
}

GETTER(get_mpi_percent)
{
    return totals_mpi_percent(&row->totals, &value->real);
}

GETTER(get_ranks_expected)
{
    const uint64_t expected =
        metric_sum(row->totals.tally[TALLY_RANKS], row->totals.tally[TALLY_RANKS_MISSING]);

    return value_set_number(value, row_is_entry(row) && expected > 0, expected);
}

/* A run, rank, node or function is as partial as the step or job that it is a part of. */
GETTER(get_partial)
{
    struct totals whole;

    totals_from_message(&whole, row->step ? row->step->totals : row->job->totals);
    return value_set_number(value, true, totals_partial(&whole));
}

GETTER(get_program)
{
    return value_set_text(value, row->totals.program);
}

GETTER(get_library)
{
    return value_set_text(value, row->totals.library);
}

GETTER(get_node)
{
    return value_set_text(value, row->node);
}

GETTER(get_rank)
{
    return row->rank && value_set_number(value, true, row->rank->rank);
}

GETTER(get_run)
{
    return value_set_number(value, row->run_number > 0, row->run_number);
}

GETTER(get_bound_cpus)
{
    return value_set_text(value, row->cpus);
}

GETTER(get_source)
{
    static const char *const names[] = {
        [RECORD__SOURCE__PMIX] = "pmix",
        [RECORD__SOURCE__LEDGER] = "ledger",
        [RECORD__SOURCE__SNAPSHOT] = "snapshot",
    };

    return row->rank && row->rank->has_source && (size_t)row->rank->source < G_N_ELEMENTS(names) &&
           value_set_text(value, names[row->rank->source]);
}

GETTER(get_last_call)
{
    return row->rank && value_set_text(value, row->rank->last_call);
}

GETTER(get_note)
{
    return row->rank && value_set_text(value, row->rank->note);
}
