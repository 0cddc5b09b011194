#include "spank/option.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "spank/job.h"

/* Slurm keeps the option here for the job's later srun commands, as "(null)" if it had no words.
 * Under sbatch --export=NONE this is also the only way that it reaches the batch step. */
#define INHERITED "SLURM_SPANK__SLURM_SPANK_OPTION_mpiacct_mpi_volume"
#define NO_WORDS "(null)"

#define CONF_ARGUMENT "conf="

static struct choice given;

static bool choose_words(const char *text, struct choice *choice, struct error *error)
{
    if (!text || strcmp(text, NO_WORDS) == 0)
        text = "";
    if (strlen(text) >= sizeof choice->text)
        return fail(error, "the words of --mpi-volume are longer than %zu bytes",
                    sizeof choice->text - 1);
    if (!words_parse(text, &choice->words, error))
        return false;
    snprintf(choice->text, sizeof choice->text, "%s", text);
    choice->requested = true;
    return true;
}

/* Refuses a wrong word at submission, and never on a node. */
static int take_option(int value, const char *text, int remote)
{
    struct error error;

    (void)value;
    if (choose_words(text, &given, &error) || remote)
        return 0;
    slurm_error("%s", error.text);
    return -1;
}

void option_register(spank_t spank)
{
    static struct spank_option option = {
        .name = "mpi-volume",
        .arginfo = "WORD,...",
        .usage = "Record each rank's CPU time, MPI time and bytes, for mpiacct to show. Words: "
                 "detail (time every call, and keep each rank's calls), "
                 "internal (messages inside collectives), interval=SECONDS (between "
                 "snapshots for mpiacct-stat), quiet, off.",
        .has_arg = 2,
        .cb = take_option,
    };

    spank_option_register(spank, &option);
}

static bool variable_is_in(spank_t spank, const char *variable, const char *list)
{
    const char *const value = job_getenv(spank, variable);
    return value && text_list_has(list, value);
}

/* The user could forge these variables, but could as well say off. */
static bool site_measures(spank_t spank, const struct config *config)
{
    return config->measure == MEASURE_ALL &&
           (!config->partitions ||
            variable_is_in(spank, "SLURM_JOB_PARTITION", config->partitions)) &&
           !variable_is_in(spank, "SLURM_JOB_USER", config->exclude_users) &&
           !text_list_has(config->exclude_programs, job_command(spank));
}

struct choice option_choose(spank_t spank, const struct config *config)
{
    const char *const inherited = job_getenv(spank, INHERITED);
    struct choice choice = given;
    struct error error;

    if (!choice.requested && inherited && !choose_words(inherited, &choice, &error))
        job_log("%s", error.text);
    choice.measure = choice.requested ? !choice.words.off && config->measure != MEASURE_NONE
                                      : site_measures(spank, config);
    return choice;
}

const char *option_conf(int argc, char **argv)
{
    const char *path = NULL;

    for (int i = 0; i < argc; i++) {
        if (strncmp(argv[i], CONF_ARGUMENT, strlen(CONF_ARGUMENT)) == 0)
            path = argv[i] + strlen(CONF_ARGUMENT);
        else if (spank_context() == S_CTX_REMOTE)
            job_log("plugstack.conf has the unknown argument %s: only conf=FILE is known", argv[i]);
    }
    return path;
}
