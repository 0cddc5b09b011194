#include "tests/fuzz/fuzz.h"

#define main mpiacct_report_main
int main(int argc, char **argv);
#include "accounting/cli/mpiacct-report.c" // NOLINT(bugprone-suspicious-include)

/* What sacct and sreport print. */
static const char *slurm_says;

__typeof__(g_spawn_sync) __wrap_g_spawn_sync;

gboolean __wrap_g_spawn_sync(G_GNUC_UNUSED const char *directory, G_GNUC_UNUSED char **argv,
                             G_GNUC_UNUSED char **variables, G_GNUC_UNUSED GSpawnFlags flags,
                             G_GNUC_UNUSED GSpawnChildSetupFunc set_up, G_GNUC_UNUSED void *context,
                             char **output, char **complaint, int *status,
                             G_GNUC_UNUSED GError **failure)
{
    *output = g_strdup(slurm_says);
    *complaint = g_strdup("");
    *status = 0;
    return true;
}

/* The first argument is not the command's, but Slurm's answer. */
void fuzz_report(char **argv)
{
    struct question question;
    struct error error;
    char **words;

    slurm_says = *++argv;
    question_init(&question);
    if (slurm_says &&
        fuzz_outcome(flags_parse(&program, argv, &question, &words, &error) &&
                         question_take_words(&question, words, FUZZ_NOW, &error),
                     &error) &&
        fuzz_period_is_short(&question.selection.filter)) {
        question.db = fuzz_filled_store();
        question.html = question.html ? "-" : NULL;
        question.prometheus = question.prometheus ? "-" : NULL;
        fuzz_outcome(answer(&question, &error), &error);
    }
    question_clear(&question);
}
