#include "spank/step.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "accounting/node/rundir.h"
#include "accounting/node/spool.h"
#include "common/notice.h"
#include "spank/children.h"
#include "spank/inject.h"
#include "spank/job.h"
#include "spank/worker.h"

static struct {
    bool begun;
    struct config config;
    struct choice choice;
    char socket_path[PATH_MAX];
    struct worker *worker;
    uint32_t running_tasks;
    struct children *children;
} step;

/* A bad line is logged, and the others hold. */
static void load_config(int argc, char **argv)
{
    struct error error;

    if (!config_load(&step.config, option_conf(argc, argv), &error))
        job_log("%s", error.text);
    if (step.config.run_dir && !rundir_prepare(&step.config, &error))
        job_log("%s", error.text);
}

static void name_socket(const Record__Node *record)
{
    char id[16];

    snprintf(id, sizeof id, "%" PRIu32, record->step_id);
    snprintf(step.socket_path, sizeof step.socket_path, "%s/%" PRIu32 ".%s", step.config.run_dir,
             record->job_id,
             record->step_id == STEP_BATCH         ? "batch"
             : record->step_id == STEP_INTERACTIVE ? "interactive"
                                                   : id);
}

/* A user may not ask for snapshots more often than the site allows. */
static uint32_t snapshot_interval(void)
{
    const uint32_t wanted = step.choice.words.interval;
    const uint32_t least = step.config.min_snapshot_interval;

    if (wanted == 0)
        return step.config.snapshot_interval;
    return wanted > least ? wanted : least;
}

void step_begin(spank_t spank, int argc, char **argv)
{
    Record__Node record;
    struct error error;

    if (!job_describe(spank, &record))
        return;
    load_config(argc, argv);
    step.begun = step.config.spool_dir && step.config.run_dir;
    step.choice = option_choose(spank, &step.config);
    if (!step.begun)
        return;
    const struct board board = board_join(step.config.run_dir, record.job_id);
    if (!step.choice.measure)
        return;

    if (access(SHIM_PATH, F_OK) != 0)
        job_log("cannot count MPI calls without %s: %m", SHIM_PATH);
    name_socket(&record);
    step.children = children_create(record.task_count);
    if (!step.children) {
        job_log("this step is not measured: %s", strerror(errno));
        return;
    }
    const struct worker_options options = {job_command(spank), step.socket_path,
                                           step.choice.words.detail, board, snapshot_interval()};
    step.worker = worker_create(&step.config, &record, &options, &error);
    if (!step.worker)
        job_log("this step is not measured: %s", error.text);
}

void step_prepare_task(spank_t spank)
{
    if (step.worker)
        inject_shim(spank, &step.config, &step.choice, step.socket_path);
    else if (step.begun)
        inject_nothing(spank, &step.config);
}

static struct task_event describe_task(spank_t spank)
{
    struct task_event event = {0};
    int index = 0;

    spank_get_item(spank, S_TASK_ID, &index);
    spank_get_item(spank, S_TASK_GLOBAL_ID, &event.number);
    spank_get_item(spank, S_TASK_PID, &event.pid);
    event.task = (uint32_t)index;
    return event;
}

void step_task_started(spank_t spank)
{
    if (!step.worker)
        return;
    struct task_event event = describe_task(spank);
    event.gpus = job_getenv_number(spank, "SLURM_GPUS_ON_NODE", 0) > 0;
    children_add(step.children, event.task, event.pid);
    step.running_tasks++;
    worker_task_started(step.worker, &event);
}

void step_task_ended(spank_t spank)
{
    if (!step.worker)
        return;
    struct task_event event = describe_task(spank);
    event.usage = children_remove(step.children, event.task);

    /* slurmstepd has just set these for the task's epilog, over whatever the user had. */
    event.pmix_job = job_getenv_number(spank, "SLURM_JOB_ID", 0);
    event.pmix_rank = job_getenv_number(spank, "SLURM_PROCID", event.number);

    worker_task_ended(step.worker, &event, --step.running_tasks == 0);
}

void step_end(void)
{
    if (step.worker)
        worker_finish(step.worker);
    else if (step.begun && !spool_is_empty(&step.config))
        worker_flush(&step.config);
    step.worker = NULL;
}
