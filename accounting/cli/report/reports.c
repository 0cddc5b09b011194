#include "accounting/cli/report/reports.h"

#include <string.h>

#include "accounting/cli/report/allocated.h"
#include "accounting/cli/report/figures.h"

// clang-format off
const struct report_kind report_kinds[] = {
    {"usage", "user", "Jobs,CoreHours,MPICoreHours,MPIPct,Sent%8,Received%8,ParallelEff",
     "CoreHours", 0, KEY_COUNT, KEY_COUNT, false,
     "jobs, core-hours, core-hours in MPI, bytes and efficiency", NULL},
    {"waste", "job;program;user", "CoreHours,LostCoreHours,ParallelEff,Cause",
     "LostCoreHours", 10, KEY_COUNT, KEY_CAUSE, true,
     "the jobs, programs and users that lose most core-hours, with the likely cause",
     "Lost is the time in MPI calls, MPI_Init and MPI_Finalize. For what to try, see\n"
     "mpiacct -j JOBID --explain.\n"},
    {"calls", "", "Jobs,Calls%16,MPIHours,TimeShare,Mean,Sent,SentShare",
     "MPIHours", 0, KEY_FUNCTION, KEY_COUNT, false,
     "the mix of MPI functions", NULL},
    {"sizes", "", "Calls%16,Messages%16,MessageShare,Sent,SentShare,MPIHours,TimeShare",
     "Sent", 0, KEY_MESSAGE_SIZE, KEY_COUNT, false,
     "the mix of message sizes", NULL},
    {"nodes", "", "Runs,LateRuns,LatePct,WaitCoreHours",
     "WaitCoreHours", 10, KEY_NODE, KEY_COUNT, true,
     "nodes that keep making the others wait",
     "A node is late in a run if all its ranks compute for longer than any other, by 5%\n"
     "of the run. If by=user shows that for several users, suspect the node.\n"},
    {"coverage", "cluster",
     "SlurmHours,MeasuredHours,MeasuredPct,PartialHours,NoMPIHours,UncountedHours,UnrecordedHours",
     "SlurmHours", 0, KEY_COUNT, KEY_COVERAGE, false,
     "the share of Slurm's own core-hours that was measured, and why the rest was not",
     "Partial:    of the measured jobs, those that lack ranks or nodes, or still run.\n"
     "NoMPI:      watched, and did not use MPI.\n"
     "Uncounted:  its MPI could not be counted; mpiacct --ranks -o Rank,Note says why.\n"
     "Unrecorded: ran without --mpi-volume, was excluded, or is still in a node's spool.\n"},
    {0},
};
// clang-format on

const struct report_kind *reports_find(const char *name, struct error *error)
{
    for (const struct report_kind *kind = report_kinds; name && *name && kind->name; kind++)
        if (g_ascii_strncasecmp(kind->name, name, strlen(name)) == 0)
            return kind;
    error_set(error, "name a report: %s", report_kinds->name);
    for (const struct report_kind *kind = report_kinds + 1; kind->name; kind++)
        error_set(error, "%s, %s", error->text, kind->name);
    if (name)
        error_set(error, "there is no report \"%.60s\"; %s", name, error->text);
    return NULL;
}

/* Slurm's sums are only by these. */
static bool suits_coverage(const struct question *question, const struct key_list *keys,
                           struct error *error)
{
    const Query__Filter *const filter = &question->selection.filter;

    for (size_t i = 0; i < keys->count; i++)
        if (keys->key[i] != KEY_CLUSTER && keys->key[i] != KEY_USER && keys->key[i] != KEY_ACCOUNT)
            return fail(error,
                        "coverage goes by cluster, user or account; for the recorded jobs "
                        "alone, try usage by=%s,coverage",
                        key_info[keys->key[i]].word);
    return filter->n_partitions + filter->n_qos + filter->n_programs == 0 ||
           fail(error, "coverage takes no partitions=, qos= or programs=");
}

static bool add_job_keys(const struct question *question, const struct report_kind *kind,
                         struct key_list *keys, struct error *error)
{
    static const enum key more[] = {KEY_JOB,  KEY_JOB_START, KEY_CLUSTER, KEY_JOB_NAME,
                                    KEY_USER, KEY_ACCOUNT,   KEY_PROGRAM};
    bool by_job = false;

    for (size_t i = 0; i < keys->count; i++)
        by_job |= key_info[keys->key[i]].origin == FROM_JOB;
    if (!by_job)
        return true;
    if (kind->folded != KEY_CAUSE || keys->count > 1 || question->sort)
        return fail(error, "by=job goes with waste, and with no other key or sort=; for other "
                           "lists of jobs, see mpiacct -aX --sort");
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        key_list_add(keys, more[i]);
    return true;
}

static void drop_blameless(struct result *result, const struct field *field)
{
    for (unsigned i = result->lines->len; i-- > 0;) {
        const struct row row = {.line = result->lines->pdata[i]};
        struct value value = {0};
        if (!field_get(field, &row, &value) || value.real <= 0)
            g_ptr_array_remove_index_fast(result->lines, i);
    }
}

struct table_order reports_order(const char *name, const char *by, uint64_t top_count)
{
    struct error error;
    struct table_order table = {reports_find(name, &error), .top_count = top_count};

    question_add_keys(&table.by, by, &error);
    return table;
}

static const struct field *sort_field(const struct question *question,
                                      const struct report_kind *kind, struct error *error)
{
    const char *const name = question->sort ? question->sort + (*question->sort == '-') : NULL;

    return fields_find(&report_fields, name ? name : kind->sort, error);
}

static bool prepare(const struct question *question, const struct table_order *table,
                    struct result_order *order, struct error *error)
{
    const struct report_kind *const kind = table->kind;
    const struct field *const sort = sort_field(question, kind, error);

    order->folded = kind->folded;
    if (kind->own != KEY_COUNT)
        key_list_add(&order->keys, kind->own);
    for (size_t i = 0; i < table->by.count; i++)
        key_list_add(&order->keys, table->by.key[i]);
    if (!sort || !add_job_keys(question, kind, &order->keys, error) ||
        (kind->folded == KEY_COVERAGE && !suits_coverage(question, &order->keys, error)))
        return false;
    order->top_jobs = key_list_has(&order->keys, KEY_JOB) ? table->top_count : 0;
    return sort->kind != VALUE_TEXT ||
           fail(error, "sort= takes a field with numbers, not %s", sort->name);
}

static bool finish(struct result *result, const struct table_order *table, struct error *error)
{
    const struct question *const question = result->question;
    const struct report_kind *const kind = table->kind;

    if (kind->folded == KEY_COVERAGE && !allocated_add(result, error))
        return false;
    if (kind->only_culprits)
        drop_blameless(result, fields_find(&report_fields, kind->sort, error));
    result_rank(result, sort_field(question, kind, error),
                table->top_count ? table->top_count : MOST_GROUPS,
                !question->sort && !kind->only_culprits);
    return true;
}

GPtrArray *reports_make(const struct question *question, const struct table_order *tables,
                        size_t count, struct error *error)
{
    g_autoptr(GArray) room = g_array_new(false, true, sizeof(struct result_order));
    struct result_order *const orders = (void *)g_array_set_size(room, (unsigned)count + 1)->data;
    bool lists_jobs = false;

    for (size_t i = 0; i < count; i++) {
        if (!prepare(question, &tables[i], &orders[i], error))
            return NULL;
        lists_jobs |= key_list_has(&orders[i].keys, KEY_JOB);
    }
    /* A list of jobs comes with only the worst, but its percentages are of all. */
    orders[count].folded = KEY_COUNT;
    g_autoptr(GPtrArray) results = results_fetch(question, orders, count + lists_jobs, error);
    if (!results)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        struct result *const result = results->pdata[i];
        if (key_list_has(&result->keys, KEY_JOB))
            result->total.sum = ((const struct result *)results->pdata[count])->total.sum;
        if (!finish(result, &tables[i], error))
            return NULL;
    }
    g_ptr_array_set_size(results, (int)count);
    return g_steal_pointer(&results);
}
