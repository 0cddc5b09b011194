/* --html: all reports on one web page. */
#include <stdlib.h>
#include <string.h>

#include "accounting/cli/html/chart.h"
#include "accounting/cli/html/markup.h"
#include "accounting/cli/report/figures.h"
#include "accounting/cli/report/pages.h"
#include "accounting/cli/report/reports.h"
#include "accounting/report/calendar.h"
#include "common/clock.h"

enum { USUAL_TOP_COUNT = 12, MOST_CELLS = 8, MOST_DAYS = 100 };

/* A table, whose bar shows the field that follows the names, or else what draw writes. */
struct section {
    const char *title;
    const char *hint;
    const char *report;
    const char *by;
    const char *cells[MOST_CELLS][2]; /* heading and field */
    void (*draw)(FILE *file, const struct result *result);
};

static void write_job_sizes(FILE *file, const struct result *result);
static void write_message_sizes(FILE *file, const struct result *result);

#define USAGE_CELLS                                                                       \
    {"Core-hours", "CoreHours"}, {"Jobs", "Jobs"}, {"Core-hours in MPI", "MPICoreHours"}, \
        {"Time in MPI", "MPIPct"}, {"Sent", "Sent"},                                      \
    {                                                                                     \
        "Efficiency", "ParallelEff"                                                       \
    }

// clang-format off
static const struct section sections[] = {
    {"Accounts", "Those with the most core-hours. Select a heading to sort by it.",
     "usage", "account", .cells = {{"Account", "Account"}, USAGE_CELLS}},
    {"Users", "Those with the most core-hours.",
     "usage", "user", .cells = {{"User", "User"}, USAGE_CELLS}},
    {"Programs", "A job counts for the program of its longest rank.",
     "usage", "program", .cells = {{"Program", "Program"}, USAGE_CELLS}},
    {"Partitions", "Where the jobs ran.",
     "usage", "partition", .cells = {{"Partition", "Partition"}, USAGE_CELLS}},
    {"MPI libraries", "Jobs that used no MPI have none.",
     "usage", "library", .cells = {{"Library", "MPILibrary"}, USAGE_CELLS}},
    {.report = "usage", .by = "size", .draw = write_job_sizes},
    {"Why time is lost", "Core-hours in MPI calls, start-up and shutdown, by each job's likely cause.",
     "waste", "cause",
     .cells = {{"Likely cause", "Cause"}, {"Core-hours lost", "LostCoreHours"}, {"Jobs", "Jobs"},
               {"Core-hours", "CoreHours"}, {"Efficiency", "ParallelEff"}}},
    {"Programs that lose most", "The cause is the one under which the program lost most.",
     "waste", "program",
     .cells = {{"Program", "Program"}, {"Likely cause", "Cause"}, {"Core-hours lost", "LostCoreHours"},
               {"Core-hours", "CoreHours"}, {"Efficiency", "ParallelEff"}}},
    {"Jobs that lose most", "For what to try, run mpiacct -j JOB --explain.",
     "waste", "job",
     .cells = {{"Job", "JobID"}, {"User", "User"}, {"Program", "Program"}, {"Likely cause", "Cause"},
               {"Core-hours lost", "LostCoreHours"}, {"Efficiency", "ParallelEff"}}},
    {"Nodes that make others wait",
     "A node is late in a run if all its ranks compute for clearly longer than any other.",
     "nodes", "",
     .cells = {{"Node", "Node"}, {"Core-hours waited", "WaitCoreHours"}, {"Runs", "Runs"},
               {"Late in", "LateRuns"}, {"Late", "LatePct"}}},
    {"MPI functions", "Those in which the ranks spend most time.",
     "calls", "",
     .cells = {{"Function", "Function"}, {"Share of MPI time", "TimeShare"}, {"Jobs", "Jobs"},
               {"Calls", "Calls"}, {"Mean time", "Mean"}, {"Sent", "Sent"}}},
    {.report = "sizes", .by = "", .draw = write_message_sizes},
};
// clang-format on

static struct phrase phrase_hours(double hours)
{
    struct phrase phrase = phrase_number(metric_of_real(hours + 0.5));

    if (hours > 0 && hours < 100)
        g_snprintf(phrase.text, sizeof phrase.text, hours < 0.1 ? "%.4f" : "%.3g", hours);
    return phrase;
}

static struct phrase phrase_whole_percent(double percent)
{
    return phrase_percent(percent / 100);
}

/* A figure for people, and its size. Free the text with g_free. */
static struct cell cell_of(const struct line *line, const char *name)
{
    struct error error;
    const struct field *const field = fields_find(&report_fields, name, &error);
    struct cell cell = {.is_name = field->kind == VALUE_TEXT, .size = -1};
    struct value value = {0};
    struct phrase phrase = {""};

    if (!field_get(field, &(struct row){.line = line}, &value)) {
        cell.text = g_strdup(cell.is_name ? "(none)" : "");
        return cell;
    }
    cell.size = value.real > 0 ? value.real : (double)value.number;
    if (figures_is_time(field))
        phrase = phrase_hours(cell.size);
    else if (field->kind == VALUE_BYTES)
        phrase = phrase_bytes(cell.size);
    else if (field->kind == VALUE_COUNT)
        phrase = phrase_number(metric_of_real(cell.size));
    else if (field->kind == VALUE_PERCENT || field->kind == VALUE_RATIO)
        phrase = phrase_percent(field->kind == VALUE_RATIO ? cell.size : cell.size / 100);
    g_autoptr(GString) text = g_string_new(phrase.text);
    if (text->len == 0)
        value_append(text, &value, true);
    cell.text = g_strdup(text->str);
    return cell;
}

static double size_of(const struct line *line, const char *name)
{
    const struct cell cell = cell_of(line, name);

    g_free((char *)cell.text);
    return MAX(cell.size, 0);
}

static void write_rows(FILE *file, const struct section *section, const struct result *result)
{
    struct cell cells[MOST_CELLS] = {0};
    size_t count = 0;
    size_t names = 0;

    for (; count < MOST_CELLS && section->cells[count][0]; count++) {
        struct error error;
        const bool is_name =
            fields_find(&report_fields, section->cells[count][1], &error)->kind == VALUE_TEXT;
        cells[count] = (struct cell){section->cells[count][0], .is_name = is_name};
        names += is_name;
    }
    markup_table_begin(file, cells, count, cells[names].text);
    const double greatest = size_of(result->lines->pdata[0], section->cells[names][1]);
    for (unsigned row = 0; row < result->lines->len; row++) {
        for (size_t i = 0; i < count; i++)
            cells[i] = cell_of(result->lines->pdata[row], section->cells[i][1]);
        markup_table_row(file, cells, count,
                         greatest > 0 ? MAX(cells[names].size, 0) / greatest : 0);
        for (size_t i = 0; i < count; i++)
            g_free((char *)cells[i].text);
    }
    markup_table_end(file);
}

static void write_section(FILE *file, const struct section *section, const struct result *result)
{
    if (section->draw) {
        section->draw(file, result);
    } else if (result->lines->len > 0) {
        markup_section(file, section->title, "%s", section->hint);
        write_rows(file, section, result);
    }
}

/* The table by the keys of by=. */
static void write_asked(FILE *file, const struct result *result)
{
    static const struct section usual = {.cells = {USAGE_CELLS}};
    const struct key_list *const by = &result->question->by;
    struct section section = {0};

    memcpy(section.cells + by->count, usual.cells, (MOST_CELLS - by->count) * sizeof *usual.cells);
    for (size_t i = 0; i < by->count; i++)
        section.cells[i][0] = section.cells[i][1] = figures_of_key(by->key[i])->name;
    markup_section(file, "Usage", "By %s%s%s.", key_info[by->key[0]].word,
                   by->count > 1 ? " and " : "", by->count > 1 ? key_info[by->key[1]].word : "");
    if (result->lines->len > 0)
        write_rows(file, &section, result);
}

static void add_hours(struct chart *chart, const char *label, const struct line *line)
{
    const double in_mpi = line ? size_of(line, "MPICoreHours") : 0;
    const double all = line ? MAX(size_of(line, "CoreHours"), in_mpi) : 0;
    struct chart_column column = {{all - in_mpi, in_mpi},
                                  .tip = g_strdup_printf("%s: %s core-hours, %s of them in MPI",
                                                         label, phrase_hours(all).text,
                                                         phrase_hours(in_mpi).text)};

    g_strlcpy(column.label.text, label, sizeof column.label.text);
    chart_add(chart, &column);
}

#define HOURS_CHART(title)                                       \
    {                                                            \
        title, {"outside MPI", "in MPI"}, .format = phrase_hours \
    }

/* Terms with no job stay empty, so that time runs evenly. */
static void add_terms(struct chart *chart, const struct result *result, enum term term,
                      enum key key)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    const int64_t end = MIN(result->scope->until, result->scope->now + 1);
    unsigned next = 0;

    for (int64_t time = result->scope->since; time < end || next < result->lines->len;) {
        const struct line *const line =
            next < result->lines->len ? result->lines->pdata[next] : NULL;
        char name[DATE_SIZE];
        calendar_name(zone, term, time, name);
        const int order = time >= end ? -1 : line ? strcmp(line->labels.key[key], name) : 1;
        g_autofree char *label = value_printable(order <= 0 && line ? line->labels.key[key] : name);
        if (order <= 0 || next > 0 || term == TERM_DAY)
            add_hours(chart, label, order <= 0 ? line : NULL);
        next += order <= 0;
        if (order >= 0)
            time = calendar_span(zone, term, time).end;
    }
}

static void write_course(FILE *file, const struct result *result)
{
    const enum key key = result->keys.key[0];
    struct chart chart = HOURS_CHART("Core-hours over time");

    add_terms(&chart, result, key == KEY_DAY ? TERM_DAY : TERM_MONTH, key);
    markup_section(file, chart.title, "Of the recorded jobs, for each %s.", key_info[key].word);
    chart_write(&chart, file);
}

static void write_job_sizes(FILE *file, const struct result *result)
{
    struct chart chart = HOURS_CHART("Core-hours by job size");

    for (unsigned i = 0; i < result->lines->len; i++) {
        const struct line *const line = result->lines->pdata[i];
        g_autofree char *label = value_printable(line->labels.key[KEY_JOB_SIZE]);
        add_hours(&chart, *label ? label : "unknown", line);
    }
    markup_section(file, chart.title, "By the job's number of CPUs.");
    chart_write(&chart, file);
}

static void chart_sizes(FILE *file, const struct result *result, const char *title,
                        const char *hint, const char *field)
{
    struct chart chart = {title, {field}, .format = phrase_whole_percent};
    double shares[RECORD_SIZE_CLASSES] = {0};
    uint32_t last = 0;

    for (unsigned i = 0; i < result->lines->len; i++) {
        const uint64_t least = strtoull(
            ((const struct line *)result->lines->pdata[i])->labels.key[KEY_MESSAGE_SIZE], NULL, 10);
        const uint32_t size_class = least > 0 ? g_bit_storage(least) : 0;
        shares[size_class] = size_of(result->lines->pdata[i], field);
        last = MAX(last, size_class);
    }
    for (uint32_t i = 0; i <= last; i++) {
        struct chart_column column = {{shares[i]},
                                      .label = phrase_bytes((double)record_least_size(i))};
        column.tip =
            g_strdup_printf("From %s: %s", column.label.text, phrase_whole_percent(shares[i]).text);
        chart_add(&chart, &column);
    }
    markup_section(file, title, "%s", hint);
    chart_write(&chart, file);
}

static void write_message_sizes(FILE *file, const struct result *result)
{
    if (result->lines->len == 0)
        return;
    chart_sizes(file, result, "MPI time by message size",
                "Time on the left calls for low latency, and on the right for bandwidth. "
                "Waiting for other ranks is in both.",
                "TimeShare");
    chart_sizes(file, result, "Bytes by message size",
                "Each column goes from its size to below twice that.", "SentShare");
}

static void write_tiles(FILE *file, const struct line *total, const struct result *coverage)
{
    static const char *const tiles[][2] = {{"jobs", "Jobs"},
                                           {"core-hours", "CoreHours"},
                                           {"of the time in MPI", "MPIPct"},
                                           {"sent", "Sent"},
                                           {"parallel efficiency", "ParallelEff"},
                                           {"of all use measured", "MeasuredPct"}};
    struct tile made[G_N_ELEMENTS(tiles)];

    for (size_t i = 0; i < G_N_ELEMENTS(tiles); i++) {
        const bool last = i + 1 == G_N_ELEMENTS(tiles);
        made[i] = (struct tile){
            tiles[i][0], cell_of(last && coverage ? &coverage->total : total, tiles[i][1]).text};
    }
    markup_tiles(file, made, G_N_ELEMENTS(made));
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++)
        g_free((char *)made[i].value);
}

static void write_coverage(FILE *file, const struct result *result, const struct error *why_not)
{
    static const struct section section = {"Coverage",
                                           .cells = {{"Cluster", "Cluster"},
                                                     {"Core-hours in Slurm", "SlurmHours"},
                                                     {"Measured", "MeasuredHours"},
                                                     {"Used no MPI", "NoMPIHours"},
                                                     {"Could not be counted", "UncountedHours"},
                                                     {"Not recorded", "UnrecordedHours"}}};
    g_autofree char *reason = value_printable(result ? "" : why_not->text);

    markup_section(file, section.title, "%s%s",
                   result
                       ? "Jobs are not recorded if they run without --mpi-volume or are excluded."
                       : "Not known: ",
                   reason);
    if (result && result->lines->len > 0)
        write_rows(file, &section, result);
}

static void write_head(FILE *file, const struct result *whole, bool empty)
{
    g_autofree char *scope = result_describe_scope(whole, "%F %R");
    g_autoptr(GPtrArray) caveats = result_caveats(whole);

    markup_begin(file, "MPI usage", true);
    markup(file, "<p class=hint>%s%s</p>\n", scope,
           whole->question->selection.narrowed ? "; selected jobs only" : "");
    for (unsigned i = 0; i < caveats->len; i++)
        markup(file, "<p><b>Note:</b> %s.</p>\n", (const char *)caveats->pdata[i]);
    if (empty)
        fputs("<p>No job was measured in this period.</p>\n", file);
}

static enum key key_of_course(const Query__Filter *period)
{
    return MIN(period->until, time(NULL)) - period->since <= (int64_t)MOST_DAYS * S_PER_DAY
               ? KEY_DAY
               : KEY_MONTH;
}

/* The page's tables: one for each section, and then these. */
enum { TABLE_COURSE = G_N_ELEMENTS(sections), TABLE_ASKED, TABLE_COUNT };

static GPtrArray *fetch(const struct question *question, struct error *error)
{
    const uint64_t top_count = question->top_count ? question->top_count : USUAL_TOP_COUNT;
    struct table_order tables[TABLE_COUNT] = {
        [TABLE_COURSE] = {report_kinds, {{key_of_course(&question->selection.filter)}, 1}, 0},
        [TABLE_ASKED] = {report_kinds, question->by, question->top_count},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        tables[i] =
            reports_order(sections[i].report, sections[i].by, sections[i].draw ? 0 : top_count);
    return reports_make(question, tables, question->by.count > 0 ? TABLE_COUNT : TABLE_ASKED,
                        error);
}

static void write_body(FILE *file, const GPtrArray *results)
{
    write_course(file, results->pdata[TABLE_COURSE]);
    if (results->len > TABLE_ASKED)
        write_asked(file, results->pdata[TABLE_ASKED]);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        write_section(file, &sections[i], results->pdata[i]);
}

bool page_site(const struct question *question, FILE *file, struct error *error)
{
    const struct table_order by_cluster = reports_order("coverage", "cluster", 0);
    g_autoptr(GPtrArray) results = fetch(question, error);
    struct error why_not;

    if (!results)
        return false;
    /* It comes apart, since the page does without it if Slurm does not answer. */
    g_autoptr(GPtrArray) covered = reports_make(question, &by_cluster, 1, &why_not);
    const struct result *const coverage = covered ? covered->pdata[0] : NULL;
    const struct result *const whole = results->pdata[0];
    write_head(file, coverage ? coverage : whole, whole->lines->len == 0);
    write_tiles(file, &whole->total, coverage);
    if (whole->lines->len > 0)
        write_body(file, results);
    write_coverage(file, coverage, &why_not);
    markup_end(file);
    return true;
}
