#include "spank/inject.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "accounting/node/preload.h"
#include "common/notice.h"
#include "common/text.h"
#include "spank/job.h"

static void set_or_unset(spank_t spank, const char *name, const char *value)
{
    if (value && *value)
        spank_setenv(spank, name, value, 1);
    else
        spank_unsetenv(spank, name);
}

static void set_preload(spank_t spank, bool with_shim)
{
    char *const preload = preload_edit(job_getenv(spank, "LD_PRELOAD"), SHIM_PATH, with_shim);

    if (preload)
        set_or_unset(spank, "LD_PRELOAD", preload);
    free(preload);
}

/* The step's command may be a script or mpirun, so the shim must know these too. */
static void set_exclusions(spank_t spank, const char *programs)
{
    char list[PATH_MAX] = "";
    char program[NAME_MAX + 1];

    for (size_t used = 0; used < sizeof list && text_next_item(&programs, program, sizeof program);)
        used += (size_t)snprintf(list + used, sizeof list - used, ",%s,", program);
    set_or_unset(spank, EXCLUDE_VARIABLE, list);
}

void inject_shim(spank_t spank, const struct config *config, const struct choice *choice,
                 const char *socket_path)
{
    /* The loader would complain on the job's stderr about a preload that it cannot read. */
    set_preload(spank, access(SHIM_PATH, R_OK) == 0);
    set_or_unset(spank, STEP_SOCKET_VARIABLE, socket_path);
    set_or_unset(spank, WORDS_VARIABLE, choice->text);
    set_exclusions(spank, choice->requested ? NULL : config->exclude_programs);
}

void inject_nothing(spank_t spank)
{
    if (!job_getenv(spank, STEP_SOCKET_VARIABLE))
        return;
    spank_unsetenv(spank, STEP_SOCKET_VARIABLE);
    if (job_getenv(spank, RUN_SOCKET_VARIABLE))
        return;
    set_preload(spank, false);
    spank_unsetenv(spank, WORDS_VARIABLE);
    spank_unsetenv(spank, EXCLUDE_VARIABLE);
}
