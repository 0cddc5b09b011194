#include <inttypes.h>
#include <string.h>

#include "accounting/cli/fields.h"
#include "accounting/cli/qacct.h"
#include "accounting/cli/times.h"

#define RULE "=============================================================="
#define MARGIN "             " /* in which a line's name stands */

enum { OF_JOB = 1, OF_NODE = 2, OF_RANK = 4, OF_ANY = OF_JOB | OF_NODE | OF_RANK };
enum { KILOBYTE = 1024, SIGNAL_BASE = 128 };

/* Appends a value, or returns false if the row has none. */
typedef bool writer(GString *text, const char *field, const struct row *row);

/* Finding a field by its name takes longer than writing its value. */
static bool get(const char *name, const struct row *row, struct value *value)
{
    static GHashTable *found; /* by the address of the name */
    struct error error;

    if (!found)
        found = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(found, name))
        g_hash_table_insert(found, (char *)name, (void *)fields_find(&job_fields, name, &error));
    return field_get(g_hash_table_lookup(found, name), row, value);
}

bool qacct_append_field(GString *text, const char *name, const struct row *row)
{
    struct value value;

    if (!get(name, row, &value))
        return false;
    if (value.kind == VALUE_DURATION)
        value.kind = VALUE_SECONDS;
    value_append(text, &value, false);
    return true;
}

static bool write_name(GString *text, const char *field, const struct row *row)
{
    if (!qacct_append_field(text, field, row))
        g_string_append(text, "NONE");
    return true;
}

static bool write_date(GString *text, const char *field, const struct row *row)
{
    struct value value;

    if (get(field, row, &value))
        times_append(text, (time_t)value.number, "%a %b %e %T %Y", 0);
    else
        g_string_append(text, "-/-");
    return true;
}

static bool write_number(GString *text, bool known, int64_t number)
{
    if (known)
        g_string_append_printf(text, "%" PRId64, number);
    return known;
}

static bool write_kilobytes(GString *text, const char *field, const struct row *row)
{
    struct value value;

    return get(field, row, &value) && write_number(text, true, (int64_t)(value.number / KILOBYTE));
}

static bool write_job_number(GString *text, G_GNUC_UNUSED const char *field, const struct row *row)
{
    const Query__Details *const job = row->job->details;

    return write_number(text, true, job->has_array_id ? job->array_id : row->job->raw_id);
}

static bool write_task(GString *text, G_GNUC_UNUSED const char *field, const struct row *row)
{
    return write_number(text, row->job->details->has_array_id, row->job->details->array_task);
}

/* As a shell would give it. */
static bool write_status(GString *text, G_GNUC_UNUSED const char *field, const struct row *row)
{
    const Query__Details *const details = row->step ? row->step->details : row->job->details;

    return write_number(text, details->has_exit_code,
                        details->exit_signal ? SIGNAL_BASE + details->exit_signal
                                             : details->exit_code);
}

/* A job that exits by itself has not failed in Grid Engine's sense, whatever its status. */
static bool write_failure(GString *text, const char *field, const struct row *row)
{
    static const char *const by_itself[] = {"COMPLETED", "FAILED", NULL};
    const Query__Details *const details = row->step ? row->step->details : row->job->details;

    if (!details->state || !details->has_end_time)
        return false;
    if (g_strv_contains(by_itself, details->state) && details->exit_signal == 0)
        return write_number(text, true, 0);
    return qacct_append_field(g_string_append(text, "100 : "), field, row);
}

static const struct line {
    const char *name;
    writer *write;
    const char *field;
    unsigned rows;
} lines[] = {
    {"qname", write_name, "Partition", OF_ANY},
    {"hostname", write_name, "NodeList", OF_JOB},
    {"hostname", write_name, "Node", OF_NODE | OF_RANK},
    {"group", write_name, "Group", OF_ANY},
    {"owner", write_name, "User", OF_ANY},
    {"project", write_name, "WCKey", OF_ANY},
    {"jobname", write_name, "JobName", OF_ANY},
    {"jobnumber", write_job_number, NULL, OF_ANY},
    {"taskid", write_task, NULL, OF_ANY},
    {"account", write_name, "Account", OF_ANY},
    {"qsub_time", write_date, "Submit", OF_ANY},
    {"start_time", write_date, "Start", OF_ANY},
    {"end_time", write_date, "End", OF_ANY},
    {"slots", qacct_append_field, "AllocCPUS", OF_JOB},
    {"failed", write_failure, "State", OF_ANY},
    {"exit_status", write_status, NULL, OF_ANY},
    {"ru_wallclock", qacct_append_field, "ElapsedRaw", OF_ANY},
    {"ru_utime", qacct_append_field, "UserCPU", OF_ANY},
    {"ru_stime", qacct_append_field, "SystemCPU", OF_ANY},
    {"ru_maxrss", write_kilobytes, "MaxRSS", OF_ANY},
    {"cpu", qacct_append_field, "TotalCPU", OF_ANY},
    {"slurm_id", write_name, "JobID", OF_ANY},
    {"slurm_state", write_name, "State", OF_ANY},
    {"mpi_program", write_name, "Program", OF_ANY},
    {"mpi_library", write_name, "MPILibrary", OF_ANY},
    {"mpi_ranks", qacct_append_field, "Ranks", OF_JOB | OF_NODE},
    {"mpi_run", qacct_append_field, "Run", OF_RANK},
    {"mpi_rank", qacct_append_field, "Rank", OF_RANK},
    {"mpi_cpus", qacct_append_field, "CPUs", OF_RANK},
    {"mpi_partial", qacct_append_field, "Partial", OF_ANY},
    {"mpi_window", qacct_append_field, "RankTime", OF_ANY},
    {"mpi_time", qacct_append_field, "MPITime", OF_ANY},
    {"mpi_pct", qacct_append_field, "MPIPct", OF_ANY},
    {"mpi_sampled", qacct_append_field, "Sampled", OF_ANY},
    {"mpi_sent", qacct_append_field, "Sent", OF_ANY},
    {"mpi_received", qacct_append_field, "Received", OF_ANY},
    {"mpi_messages", qacct_append_field, "Messages", OF_ANY},
    {"mpi_balance", qacct_append_field, "LoadBalance", OF_JOB},
};

void qacct_write_block(FILE *file, const struct row *row)
{
    const unsigned kind = row->rank ? OF_RANK : row->node ? OF_NODE : OF_JOB;
    g_autoptr(GString) text = g_string_new(RULE "\n");

    for (const struct line *line = lines; line < lines + G_N_ELEMENTS(lines); line++) {
        if (!(line->rows & kind))
            continue;
        g_string_append(text, line->name);
        g_string_append(text, &MARGIN[strlen(line->name)]);
        const size_t start = text->len;
        if (!line->write(text, line->field, row))
            g_string_append(g_string_truncate(text, start), "undefined");
        g_string_append_c(text, '\n');
    }
    fputs(text->str, file);
}
