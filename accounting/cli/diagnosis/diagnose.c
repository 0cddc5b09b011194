#include "accounting/cli/diagnosis/diagnose.h"

#include <string.h>

#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/survey.h"
#include "accounting/cli/finish.h"

// clang-format off
const struct flag diagnosis_flags[] = {
    {0, "explain", NULL, flag_set_true, offsetof(struct diagnosis, explain), 0,
     "where a job's time went, the likely cause and what to try; for several jobs, a table of "
     "their scaling"},
    {0, "summary", NULL, flag_set_true, offsetof(struct diagnosis, summary), 0,
     "one line for each job, as at the end of srun"},
    {0, "one-step", NULL, flag_set_true, offsetof(struct diagnosis, one_step), 0, NULL},
    {0, "html", "FILE", flag_set_text, offsetof(struct diagnosis, html), 0,
     "write a job's charts to one self-contained web page; - is standard output"},
    {0},
};
// clang-format on

bool diagnosis_is_wanted(const struct diagnosis *diagnosis)
{
    return diagnosis->explain || diagnosis->summary || diagnosis->html;
}

static bool check_options(const struct show *show, struct error *error)
{
    if (show->selectors->len == 0)
        return fail(error, "--explain, --summary and --html need a job: name it with -j");
    if (show->view != VIEW_JOBS || show->style.layout != LAYOUT_TABLE || show->columns->len > 0)
        return fail(error, "--explain, --summary and --html take no other view, fields or layout");
    return true;
}

static bool write_html(const char *path, const GPtrArray *profiles, FILE *output,
                       struct error *error)
{
    const struct profile *const first = profiles->pdata[0];

    if (profiles->len > 1)
        return fail(error, "--html draws one job or step, and -j matches %u: name one, such as %s",
                    profiles->len, first->id);
    if (strcmp(path, "-") == 0) {
        page_html(output, first);
        return true;
    }
    FILE *const file = fopen(path, "we");
    if (!file)
        return fail(error, "cannot write %s: %m", path);
    page_html(file, first);
    const bool written = !ferror(file);
    return (fclose(file) == 0 && written) || fail(error, "cannot write %s: %m", path);
}

static bool write_pages(const struct diagnosis *diagnosis, const struct survey *survey, FILE *file,
                        struct error *error)
{
    const GPtrArray *const profiles = survey->profiles;

    if (diagnosis->html && !write_html(diagnosis->html, profiles, file, error))
        return false;
    for (unsigned i = 0; diagnosis->summary && !diagnosis->one_step && i < profiles->len; i++)
        page_line(file, profiles->pdata[i], survey->show->db);
    if (diagnosis->summary && diagnosis->one_step)
        page_line_of_parts(file, profiles);
    if (diagnosis->explain && profiles->len > 1)
        page_scaling(file, profiles);
    else if (diagnosis->explain)
        page_explain(file, profiles->pdata[0]);
    return finish_output(file, error);
}

bool diagnose(const struct diagnosis *diagnosis, const struct show *show, FILE *file,
              struct error *error)
{
    struct survey survey = {show, .with_records = diagnosis->explain || diagnosis->html,
                            .lenient = diagnosis->one_step};
    const bool ok =
        check_options(show, error) && survey_run(&survey, error) &&
        (survey.profiles->len > 0 || fail(error, "no such step was measured in that time")) &&
        write_pages(diagnosis, &survey, file, error);

    survey_clear(&survey);
    return ok;
}
