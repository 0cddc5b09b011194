/* One report, as a table or for programs. */
#include <string.h>

#include "accounting/cli/output.h"
#include "accounting/cli/report/figures.h"
#include "accounting/cli/report/pages.h"
#include "accounting/cli/report/reports.h"

static GPtrArray *fetch(const struct question *question, const struct report_kind *kind,
                        struct error *error)
{
    const uint64_t top_count = question->top_count ? question->top_count : kind->top_count;
    g_auto(GStrv) lists = g_strsplit(question->by.count > 0 ? "" : kind->by, ";", 0);
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(struct table_order));

    for (unsigned i = 0; i == 0 || i < g_strv_length(lists); i++) {
        struct table_order table = {kind, question->by, top_count};
        question_add_keys(&table.by, lists[i], error);
        /* The store ranks jobs only by what they lost. */
        if (!question->sort || g_strcmp0(lists[i], "job") != 0)
            g_array_append_val(tables, table);
    }
    return reports_make(question, (const void *)tables->data, tables->len, error);
}

static void add_column(GArray *columns, const struct field *field)
{
    const struct column column = {field, field->width};

    if (!fields_include(columns, field->name))
        g_array_append_val(columns, column);
}

static bool is_known_in_any(const struct field *field, const GPtrArray *results)
{
    struct value value;

    for (unsigned i = 0; i < results->len; i++) {
        const struct result *const result = results->pdata[i];
        const struct row row = {.line = result->lines->len > 0 ? result->lines->pdata[0] : NULL};
        if (field_get(field, &(struct row){.line = &result->total}, &value) ||
            (row.line && field_get(field, &row, &value)))
            return true;
    }
    return false;
}

static bool choose_columns(const struct question *question, const struct report_kind *kind,
                           const GPtrArray *results, GArray *columns, struct error *error)
{
    const struct key_list *const keys = &((const struct result *)results->pdata[0])->keys;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(struct column));

    if (!fields_parse_in(&report_fields,
                         results->len > 1              ? "By,JobID,User,Program"
                         : key_list_has(keys, KEY_JOB) ? "JobID,User,Program"
                                                       : NULL,
                         columns, error))
        for (size_t i = 0; i < keys->count; i++)
            add_column(columns, figures_of_key(keys->key[i]));
    if (!fields_parse_in(&report_fields, kind->format, own, error))
        return false;
    for (unsigned i = 0; i < own->len; i++)
        if (!fields_include(columns, g_array_index(own, struct column, i).field->name))
            g_array_append_vals(columns, &g_array_index(own, struct column, i), 1);
    if (question->sort)
        add_column(columns,
                   fields_find(&report_fields, question->sort + (*question->sort == '-'), error));
    for (size_t i = 0; question->style.layout == LAYOUT_JSON && i < report_fields.count; i++)
        if (report_fields.fields[i].views && is_known_in_any(&report_fields.fields[i], results))
            add_column(columns, &report_fields.fields[i]);
    return true;
}

static void remark(struct output *output, const struct result *result)
{
    g_autoptr(GPtrArray) caveats = result_caveats(result);

    for (unsigned i = 0; i < caveats->len; i++)
        output_warn(output, "%s", (const char *)caveats->pdata[i]);
}

static void explain_emptiness(struct output *output, const struct result *result, const char *scope)
{
    if (result->total.sum.known != 0)
        output_warn(output, "nothing stands out in %s", scope);
    else
        output_warn(output, "no measured job in %s%s", scope,
                    result->scope->until <= result->scope->now ? "; end=now goes up to the present"
                                                               : "");
}

static bool print(const struct question *question, const struct report_kind *kind,
                  const GPtrArray *results, const GArray *columns, FILE *file, struct error *error)
{
    struct output *const output = output_create(file, &question->style, columns, kind->name);
    const bool for_people = output_takes_remarks(output) && !question->style.no_header;
    g_autofree char *scope = result_describe_scope(results->pdata[0], NULL);

    for (unsigned i = 0; i < results->len; i++) {
        const struct result *const result = results->pdata[i];
        if (for_people && result->lines->len > 0 && output_row_count(output) == 0)
            fprintf(file, "MPI %s: %s\n", kind->name, scope);
        for (unsigned line = 0; line < result->lines->len; line++)
            output_row(output, &(struct row){.line = result->lines->pdata[line]});
        remark(output, result);
    }
    if (output_row_count(output) == 0 && output_takes_remarks(output))
        explain_emptiness(output, results->pdata[results->len - 1], scope);
    else if (for_people && kind->legend && !question->format)
        fprintf(file, "\n%s", kind->legend);
    const bool ok = output_finish(output, error);
    output_destroy(output);
    return ok;
}

bool page_table(const struct question *question, FILE *file, struct error *error)
{
    const struct report_kind *const kind = reports_find(question->report, error);
    g_autoptr(GPtrArray) results = NULL;
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));

    if (!kind ||
        (question->format && !fields_parse_in(&report_fields, question->format, columns, error)))
        return false;
    results = fetch(question, kind, error);
    if (!results || (!question->format && !choose_columns(question, kind, results, columns, error)))
        return false;
    g_autofree struct field *renamed = figures_name_unit(columns, question->unit);
    return print(question, kind, results, columns, file, error) && renamed;
}
