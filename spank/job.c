#include "spank/job.h"

#include <limits.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/text.h"

_Static_assert(STEP_BATCH == SLURM_BATCH_SCRIPT && STEP_INTERACTIVE == SLURM_INTERACTIVE_STEP,
               "records use Slurm's numbers for steps");

const char *job_find_variable(spank_t spank, const char *prefix)
{
    char **variables = NULL;

    spank_get_item(spank, S_JOB_ENV, &variables);
    for (; variables && *variables; variables++)
        if (strncmp(*variables, prefix, strlen(prefix)) == 0)
            return *variables;
    return NULL;
}

const char *job_getenv(spank_t spank, const char *name)
{
    char prefix[NAME_MAX + 2];

    snprintf(prefix, sizeof prefix, "%s=", name);
    const char *const entry = job_find_variable(spank, prefix);
    return entry ? entry + strlen(prefix) : NULL;
}

uint32_t job_getenv_number(spank_t spank, const char *name, uint32_t fallback)
{
    const char *const text = job_getenv(spank, name);
    uint64_t number;

    return text && text_to_number(text, UINT32_MAX, &number) ? (uint32_t)number : fallback;
}

const char *job_program(spank_t spank)
{
    char **argv = NULL;
    int argc = 0;

    spank_get_item(spank, S_JOB_ARGV, &argc, &argv);
    return argc > 0 && argv && argv[0] ? argv[0] : "";
}

const char *job_command(spank_t spank)
{
    uint32_t step_id = 0;

    spank_get_item(spank, S_JOB_STEPID, &step_id);
    return step_id == STEP_BATCH ? "batch" : basename(job_program(spank));
}

bool job_describe(spank_t spank, Record__Node *step)
{
    uint16_t cpus = 0;
    uid_t uid = 0;

    record__node__init(step);
    spank_get_item(spank, S_JOB_ID, &step->job_id);
    spank_get_item(spank, S_JOB_STEPID, &step->step_id);
    spank_get_item(spank, S_SLURM_RESTART_COUNT, &step->restart_count);
    spank_get_item(spank, S_JOB_NNODES, &step->node_count);
    spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &step->task_count);
    spank_get_item(spank, S_JOB_NCPUS, &cpus);
    spank_get_item(spank, S_JOB_UID, &uid);
    /* slurmstepd's own environment, not the job's. */
    step->node = getenv("SLURMD_NODENAME");
    if (!step->node)
        step->node = "";
    step->cpus = cpus;
    step->uid = uid;
    step->start_us = wall_us();
    if (step->step_id == STEP_BATCH || step->step_id == STEP_INTERACTIVE)
        step->node_count = step->task_count = 1;
    return step->step_id != SLURM_EXTERN_CONT;
}
