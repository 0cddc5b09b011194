#include "accounting/cli/show.h"

#include "accounting/cli/remarks.h"
#include "accounting/cli/source.h"
#include "accounting/cli/times.h"
#include "accounting/model/jobid.h"

/* Takes an answer apart. */
struct printer {
    const struct show *show;
    struct output *output;
    group_view *print_group; /* NULL in the view of jobs */
    GPtrArray *pages;        /* those that the current job points into */
    struct group group;
    const Query__Step *step;
    bool any_job;
    bool any_purged;
    bool may_adapt; /* the columns are the default ones of a table of calls */
};

void show_init(struct show *show)
{
    *show = (struct show){
        .db = source_default_path(),
        .selectors = g_ptr_array_new_with_free_func(g_free),
        .columns = g_array_new(false, false, sizeof(struct column)),
    };
    selection_init(&show->selection);
}

void show_clear(struct show *show)
{
    g_ptr_array_unref(show->selectors);
    g_array_unref(show->columns);
    selection_clear(&show->selection);
}

bool show_add_jobs(const struct flag_use *use, struct error *error)
{
    return jobid_parse_list(use->text, *(GPtrArray **)use->member, error);
}

static bool add_columns(const struct flag_use *use, struct error *error)
{
    return fields_parse(use->text, *(GArray **)use->member, error);
}

static bool list_fields(G_GNUC_UNUSED const struct flag_use *use, struct error *error)
{
    fields_print_and_exit(&job_fields, error);
}

// clang-format off
const struct flag show_column_flags[] = {
    {'o', "format", "LIST", add_columns, offsetof(struct show, columns), 0,
     "these fields, each as NAME or NAME%WIDTH"},
    {0, "fields", "LIST", add_columns, offsetof(struct show, columns), 0, NULL},
    {'e', "helpformat", NULL, list_fields, 0, 0, "list the fields"},
    {0},
};
// clang-format on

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

/* Whoever ran a job with --mpi-volume=internal wants to see that beside its calls. */
static bool adapt_columns(const struct printer *printer, const Query__Job *job, struct error *error)
{
    const struct show *const show = printer->show;
    const struct metrics metrics = record_get_metrics(job->totals->metrics);

    if (!printer->may_adapt || printer->any_job || !metrics_has(&metrics, METRIC_SENT_INTERNAL))
        return true;
    g_array_set_size(show->columns, 0);
    return fields_parse(view_info[show->view].formats[PRESET_TRAFFIC], show->columns, error);
}

static bool take_job(struct printer *printer, const Query__Job *job, struct error *error)
{
    if (!finish_group(printer, error) || !adapt_columns(printer, job, error))
        return false;
    g_ptr_array_remove_range(printer->pages, 0, printer->pages->len - 1);
    printer->group.job = job;
    printer->group.step = printer->step = NULL;
    printer->any_job = true;
    printer->any_purged |= job->purged && printer->print_group;
    if (job->purged && printer->print_group)
        output_warn(printer->output, REMARK_PURGED, job->raw_id);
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

void show_explain_unmatched(const struct show *show, const Query__Selector *selector,
                            struct error *reason)
{
    char id[JOB_ID_SIZE];

    jobid_format(selector, id);
    if (show->selection.narrowed)
        error_set(reason, "no record of %s fits the other options", id);
    else if (show->db)
        error_set(reason, "the store has no record of %s", id);
    else
        error_set(reason, "no record of %s: not measured (--mpi-volume), not yet begun, or private",
                  id);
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
        struct error reason;
        show_explain_unmatched(printer->show, selectors->pdata[item->unmatched], &reason);
        output_warn(printer->output, "%s", reason.text);
    }
    return true;
}

static bool take_page(void *context, const uint8_t *data, size_t size, struct error *error)
{
    struct printer *const printer = context;
    const Query__Page *const page = source_keep_page(printer->pages, data, size, error);

    if (!page)
        return false;
    for (size_t i = 0; i < page->n_items; i++)
        if (!take_item(printer, page->items[i], error))
            return false;
    return true;
}

Query__Request show_request(const struct show *show)
{
    Query__Request request = QUERY__REQUEST__INIT;

    if (show->view != VIEW_JOBS)
        request.depth = QUERY__DEPTH__RECORDS;
    else
        request.depth = show->allocations ? QUERY__DEPTH__JOBS : QUERY__DEPTH__STEPS;
    request.n_selectors = show->selectors->len;
    request.selectors = (Query__Selector **)show->selectors->pdata;
    request.has_duplicates = request.duplicates = show->duplicates;
    request.filter = (Query__Filter *)&show->selection.filter;
    return request;
}

static void explain_emptiness(const struct printer *printer)
{
    const struct show *const show = printer->show;
    const Query__Filter *const filter = &show->selection.filter;
    g_autoptr(GString) since = g_string_new("");

    if (printer->any_job) {
        output_warn(printer->output, "%s", view_info[show->view].why_empty);
    } else if (show->selectors->len == 0) {
        if (filter->since > 0)
            times_append(g_string_append(since, " since "), filter->since, NULL, 0);
        output_warn(printer->output, "no measured job%s%s%s",
                    show->selection.narrowed ? " fits the options" : "", since->str,
                    filter->since > 0 ? "; -S goes further back" : "");
    }
}

static bool print(struct printer *printer, struct error *error)
{
    const struct show *const show = printer->show;
    const Query__Request request = show_request(show);
    const struct store_reader reader = {.take_page = take_page, .context = printer};

    if (!source_query(show->db, &request, &reader, error) || !finish_group(printer, error))
        return false;
    if (output_takes_remarks(printer->output) && output_row_count(printer->output) == 0 &&
        !printer->any_purged)
        explain_emptiness(printer);
    return output_finish(printer->output, error);
}

static bool choose_columns(struct show *show, struct error *error)
{
    const bool unasked = show->preset == PRESET_DEFAULT;
    const enum preset preset =
        unasked && show->style.layout == LAYOUT_JSON ? PRESET_LONG : show->preset;
    const char *const format = view_info[show->view].formats[preset];

    if (show->columns->len > 0 && show->preset == PRESET_LONG)
        return fail(error, "give either -o or -l");
    if (show->columns->len > 0 && unasked)
        return true;
    if (format)
        return fields_parse(format, show->columns, error);
    if (preset != PRESET_LONG)
        return fail(error, "--times and --traffic do not go with --%s", view_info[show->view].name);
    fields_of_view(show->view, show->columns);
    return true;
}

/* Rank among the fields does as --ranks. */
static enum view final_view(const struct show *show)
{
    const enum view by_rank = views_combine(show->view, VIEW_RANKS);
    const bool wanted = show->view != VIEW_JOBS && fields_include(show->columns, "Rank");

    return wanted && by_rank != VIEW_COUNT ? by_rank : show->view;
}

bool show_run(struct show *show, FILE *file, struct error *error)
{
    const bool own_table = show->columns->len == 0 && show->preset == PRESET_DEFAULT &&
                           show->style.layout == LAYOUT_TABLE;

    if (!choose_columns(show, error))
        return false;
    g_autoptr(GPtrArray) pages = source_pages_create();
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
    struct printer printer = {
        .show = show,
        .output = output_create(file, &show->style, show->columns, view_info[show->view].name),
        .print_group = view_info[final_view(show)].print,
        .may_adapt = own_table && (show->view == VIEW_CALLS || show->view == VIEW_CALLS_BY_RANK),
        .pages = pages,
        .group.members = members,
    };

    output_divert(printer.output, show->visit, show->context);
    const bool ok =
        (!show->sort || output_sort(printer.output, show->sort, error)) && print(&printer, error);
    output_destroy(printer.output);
    return ok;
}
