/* mpiacct-report: sreport for MPI time and traffic. */
#include <stdlib.h>
#include <sys/stat.h>

#include "accounting/cli/finish.h"
#include "accounting/cli/report/figures.h"
#include "accounting/cli/report/pages.h"
#include "accounting/cli/report/reports.h"
#include "accounting/cli/source.h"
#include "common/clock.h"

static void describe_more(struct manual *manual)
{
    manual_section(manual, "Reports");
    for (const struct report_kind *kind = report_kinds; kind->name; kind++)
        manual_item(manual, kind->name, kind->help);
    manual_section(manual, "Words");
    question_describe_words(manual);
    fields_describe(&report_fields, manual);
}

static bool list_fields(G_GNUC_UNUSED const struct flag_use *use, struct error *error)
{
    fields_print_and_exit(&report_fields, error);
}

static const struct flag field_flags[] = {
    {'e', "helpformat", NULL, list_fields, 0, 0, "list the fields"},
    {0},
};

static const struct program program = {
    .name = "mpiacct-report",
    .summary = "report on a site's MPI time and traffic",
    .usage = "[OPTION...] REPORT [WORD=VALUE...]",
    .description = "Add up the measured jobs of a period. Words and options that sreport has work "
                   "as they do there, so without any the period is yesterday. A job that crosses "
                   "the period's edge counts by the share of its time that lies within.",
    .groups =
        (const struct flag_group[]){{"Options", question_flags, 0},
                                    {"Options", source_flags, offsetof(struct question, db)},
                                    {"Options", field_flags, 0},
                                    {"Options", style_flags, offsetof(struct question, style)},
                                    {0}},
    .examples = "mpiacct-report usage by=account start=2027-01-01 end=now\n"
                "mpiacct-report usage by=program sort=SentOffNode topcount=5 start=now-4weeks\n"
                "mpiacct-report waste start=now-1week\n"
                "mpiacct-report --html 2026.html start=2026-01-01 end=2027-01-01",
    .describe_more = describe_more,
};

/* A file is replaced in one step, since node_exporter may read it at any time. */
static bool save(const char *path, const char *text, struct error *error)
{
    g_autoptr(GError) failure = NULL;
    struct stat status;

    if (g_str_equal(path, "-")) {
        fputs(text, stdout);
        return finish_output(stdout, error);
    }
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(error, "%s is no plain file; - is standard output", path);
    return g_file_set_contents(path, text, -1, &failure) ||
           fail(error, "cannot write %s: %s", path, failure->message);
}

static bool write_whole(const struct question *question, const char *path, struct error *error)
{
    char *text = NULL;
    size_t size;
    FILE *const memory = open_memstream(&text, &size);

    if (!memory)
        return fail(error, "out of memory");
    const bool made = (question->html ? page_site : page_prometheus)(question, memory, error);
    fclose(memory);
    const bool saved = (made || question->prometheus) && save(path, text, error);
    free(text);
    return made && saved;
}

static bool answer(const struct question *question, struct error *error)
{
    const char *const path = question->html ? question->html : question->prometheus;

    if (!path)
        return page_table(question, stdout, error);
    if ((question->html && question->prometheus) || question->format || question->sort ||
        question->style.layout != LAYOUT_TABLE || question->unit->seconds != S_PER_HOUR ||
        question->unit->with_percent)
        return fail(error, "--html and --prometheus each hold all reports, in a layout of their "
                           "own: give a period, filters, by= and topcount= only");
    return (!question->report || reports_find(question->report, error)) &&
           write_whole(question, path, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct question question;
    struct error error;
    char **words;

    question_init(&question);
    const bool ok = flags_parse(&program, argv, &question, &words, &error) &&
                    question_take_words(&question, words, time(NULL), &error) &&
                    answer(&question, &error);
    question_clear(&question);
    return finish_command(program.name, ok, &error);
}
