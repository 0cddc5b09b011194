#include "spank/inject.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "accounting/node/preload.h"
#include "common/notice.h"
#include "common/program.h"
#include "common/text.h"
#include "spank/job.h"

static const char *get(void *spank, const char *name)
{
    return job_getenv(spank, name);
}

static void set_or_unset(void *spank, const char *name, const char *value)
{
    if (value && *value)
        spank_setenv(spank, name, value, 1);
    else
        spank_unsetenv(spank, name);
}

static void set_preload(spank_t spank, const struct config *config, bool on)
{
    preload_set(&(struct environment){get, set_or_unset, spank},
                &(struct preload){SHIM_PRELOAD, PKGLIBDIR, config->run_dir}, on);
}

/* Returns whether there were any. */
static bool remove_sockets(spank_t spank)
{
    char name[NAME_MAX];
    bool any = false;

    for (const char *entry; (entry = job_find_variable(spank, STEP_SOCKET_PREFIX)); any = true) {
        const size_t length = strcspn(entry, "=");
        snprintf(name, sizeof name, "%.*s", (int)length, entry);
        if (!job_getenv(spank, name) || spank_unsetenv(spank, name) != ESPANK_SUCCESS)
            break;
    }
    return any;
}

static void set_socket(spank_t spank, const char *path)
{
    char name[NAME_MAX];
    uint32_t step = 0;

    spank_get_item(spank, S_JOB_STEPID, &step);
    snprintf(name, sizeof name, STEP_SOCKET_PREFIX "%" PRIu32,
             step < STEP_INTERACTIVE ? step + 1 : 0);
    remove_sockets(spank);
    set_or_unset(spank, name, path);
}

static void explain(spank_t spank, const char *socket_path, const char *reason)
{
    struct notice notice = {0};
    int task = 0;

    spank_get_item(spank, S_TASK_ID, &task);
    notice.task = (uint64_t)task;
    snprintf(notice.note, sizeof notice.note, "%s", reason);
    notice_send(socket_path, &notice, -1);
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
    const bool visible = access(SHIM_PATH, R_OK) == 0 && !job_getenv(spank, "SLURM_CONTAINER");
    const char *const obstacle =
        visible ? program_task_obstacle(job_program(spank), job_getenv(spank, "PATH"))
                : "it cannot see " SHIM_PATH;

    if (obstacle)
        explain(spank, socket_path, obstacle);
    set_preload(spank, config, visible);
    set_socket(spank, socket_path);
    set_or_unset(spank, WORDS_VARIABLE, choice->text);
    set_exclusions(spank, choice->requested ? NULL : config->exclude_programs);
}

void inject_nothing(spank_t spank, const struct config *config)
{
    if (!remove_sockets(spank))
        return;
    set_preload(spank, config, false);
    spank_unsetenv(spank, WORDS_VARIABLE);
    spank_unsetenv(spank, EXCLUDE_VARIABLE);
}
