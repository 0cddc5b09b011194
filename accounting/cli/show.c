#include "accounting/cli/show.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "accounting/cli/group.h"
#include "accounting/cli/jobid.h"
#include "accounting/cli/remarks.h"
#include "accounting/cli/source.h"

static const struct {
    const char *name;
    const char *format; /* fits 80 columns */
    group_view *print;
} views[VIEW_COUNT] = {
    [VIEW_JOBS] = {"jobs", "JobID,JobName,Ranks,TotalCPU,MPITime,MPIPct,Sent%8,Received%8", NULL},
    [VIEW_RANKS] = {"ranks", "JobID,Rank,Node,TotalCPU,MaxRSS%8,MPITime,Sent%8,Received%8",
                    view_ranks},
    [VIEW_NODES] = {"nodes", "JobID,Node,Ranks,TotalCPU,MPITime,MPIPct,Sent%8,Received%8",
                    view_nodes},
    [VIEW_CALLS] = {"calls", "JobID,Function%-20,Calls%9,MPITime,MPIPct,Sent%8,Received%8",
                    view_calls},
};

/* Takes an answer apart. */
struct printer {
    const struct show *show;
    struct output *output;
    group_view *print_group; /* NULL in the view of jobs */
    GPtrArray *pages;        /* those that the current job points into */
    struct group group;
    const Query__Step *step;
    bool any_job;
};

void show_init(struct show *show)
{
    *show = (struct show){
        .selectors = g_ptr_array_new_with_free_func(g_free),
        .columns = g_array_new(false, false, sizeof(struct column)),
    };
}

void show_clear(struct show *show)
{
    g_ptr_array_unref(show->selectors);
    g_array_unref(show->columns);
}

static bool finish_group(struct printer *printer, struct error *error)
{
    struct group *const group = &printer->group;
    const bool ok = group->members->len == 0 || printer->print_group(group, printer->output, error);

    g_array_set_size(group->members, 0);
    return ok;
}

/* Begins the rows of the current job or step. */
static void introduce(const struct printer *printer, const Query__Step *step, bool with_remarks)
{
    struct row row = {.job = printer->group.job, .step = step};

    if (with_remarks)
        remarks_make(printer->output, row.job, step, printer->show->selectors->len == 0);
    if (printer->print_group)
        return;
    totals_from_message(&row.totals, step ? step->totals : row.job->totals);
    output_row(printer->output, &row);
}

static bool take_job(struct printer *printer, const Query__Job *job, struct error *error)
{
    if (!finish_group(printer, error))
        return false;
    g_ptr_array_remove_range(printer->pages, 0, printer->pages->len - 1);
    printer->group.job = job;
    printer->group.step = printer->step = NULL;
    printer->any_job = true;
    if (job->whole || (printer->show->allocations && !printer->print_group))
        introduce(printer, NULL, true);
    return true;
}

static bool take_step(struct printer *printer, const Query__Step *step, struct error *error)
{
    const bool alone = !printer->group.job->whole;

    if (alone) {
        if (!finish_group(printer, error))
            return false;
        printer->group.step = step;
    }
    printer->step = step;
    introduce(printer, step, alone);
    return true;
}

static void report_unmatched(const struct printer *printer, const Query__Selector *selector)
{
    char id[JOB_ID_SIZE];

    jobid_format(selector, id);
    if (printer->show->db)
        output_warn(printer->output, "the store has no record of %s", id);
    else
        output_warn(printer->output,
                    "no record of %s: not measured (--mpi-volume), still running, or private", id);
}

static bool take_item(struct printer *printer, const Query__Item *item, struct error *error)
{
    const GPtrArray *const selectors = printer->show->selectors;

    if (item->job)
        return take_job(printer, item->job, error);
    if (item->step && printer->group.job)
        return take_step(printer, item->step, error);
    if (item->has_record && printer->step && printer->print_group) {
        const struct member member = {printer->step, item->record};
        g_array_append_val(printer->group.members, member);
    } else if (item->has_unmatched && item->unmatched < selectors->len) {
        report_unmatched(printer, selectors->pdata[item->unmatched]);
    }
    return true;
}

static bool take_page(void *context, const uint8_t *data, size_t size, struct error *error)
{
    struct printer *const printer = context;
    Query__Page *const page = query__page__unpack(NULL, size, data);

    if (!page)
        return fail(error, "the answer is corrupt");
    g_ptr_array_add(printer->pages, page);
    for (size_t i = 0; i < page->n_items; i++)
        if (!take_item(printer, page->items[i], error))
            return false;
    return true;
}

static void destroy_page(void *page)
{
    query__page__free_unpacked(page, NULL);
}

static int64_t midnight(void)
{
    const time_t now = time(NULL);
    struct tm day;

    localtime_r(&now, &day);
    day.tm_hour = day.tm_min = day.tm_sec = 0;
    day.tm_isdst = -1;
    return mktime(&day);
}

static Query__Request make_request(const struct show *show)
{
    Query__Request request = QUERY__REQUEST__INIT;

    if (show->view != VIEW_JOBS)
        request.depth = QUERY__DEPTH__RECORDS;
    else
        request.depth = show->allocations ? QUERY__DEPTH__JOBS : QUERY__DEPTH__STEPS;
    request.n_selectors = show->selectors->len;
    request.selectors = (Query__Selector **)show->selectors->pdata;
    request.has_duplicates = request.duplicates = show->duplicates;
    request.has_since = true;
    request.since = midnight();
    request.uid = getuid();
    request.has_uid = request.uid != 0; /* root sees everyone's, as in sacct */
    return request;
}

static bool print(struct printer *printer, struct error *error)
{
    const struct show *const show = printer->show;
    const Query__Request request = make_request(show);
    const struct store_reader reader = {.take_page = take_page, .context = printer};

    if (!source_query(show->db, &request, &reader, error) || !finish_group(printer, error))
        return false;
    if (output_takes_remarks(printer->output) && output_row_count(printer->output) == 0) {
        if (printer->any_job && show->view == VIEW_CALLS)
            output_warn(printer->output, "no MPI calls were counted");
        else if (show->selectors->len == 0)
            output_warn(printer->output, "no job was measured since midnight; -j names older ones");
    }
    return output_finish(printer->output, error);
}

static bool choose_columns(struct show *show, struct error *error)
{
    if (show->columns->len > 0)
        return true;
    if (show->style.layout != LAYOUT_JSON)
        return fields_parse(views[show->view].format, show->columns, error);
    fields_of_view(show->view, show->columns);
    return true;
}

bool show_run(struct show *show, FILE *file, struct error *error)
{
    if (!choose_columns(show, error))
        return false;
    const bool by_rank = show->view == VIEW_CALLS && fields_include(show->columns, "Rank");
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(destroy_page);
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
    struct printer printer = {
        .show = show,
        .output = output_create(file, &show->style, show->columns, views[show->view].name),
        .print_group = by_rank ? view_calls_by_rank : views[show->view].print,
        .pages = pages,
        .group.members = members,
    };
    const bool ok = print(&printer, error);

    output_destroy(printer.output);
    return ok;
}

bool show_job_line(const char *db, uint32_t job_id, FILE *file, struct error *error)
{
    g_autofree char *id = g_strdup_printf("%" PRIu32, job_id);
    struct show show;

    show_init(&show);
    show.db = db;
    show.allocations = true;
    const bool ok = jobid_parse_list(id, show.selectors, error) && show_run(&show, file, error);
    show_clear(&show);
    return ok;
}
