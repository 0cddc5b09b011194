/* SPANK's callbacks. On a node each of them succeeds whatever happens, because a failure there
 * would fail the step or drain the node. */
#include <slurm/spank.h>

#include "spank/option.h"
#include "spank/step.h"
#include "spank/summary.h"

SPANK_PLUGIN(mpiacct, 1)

#define UNUSED __attribute__((unused))

int slurm_spank_init(spank_t spank, int argc UNUSED, char **argv UNUSED)
{
    option_register(spank);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
    if (spank_remote(spank))
        step_begin(spank, argc, argv);
    return 0;
}

int slurm_spank_local_user_init(spank_t spank, int argc, char **argv)
{
    summary_prepare(spank, option_conf(argc, argv));
    return 0;
}

int slurm_spank_task_init(spank_t spank, int argc UNUSED, char **argv UNUSED)
{
    step_prepare_task(spank);
    return 0;
}

int slurm_spank_task_post_fork(spank_t spank, int argc UNUSED, char **argv UNUSED)
{
    step_task_started(spank);
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int argc UNUSED, char **argv UNUSED)
{
    step_task_ended(spank);
    return 0;
}

int slurm_spank_exit(spank_t spank, int argc UNUSED, char **argv UNUSED)
{
    if (spank_remote(spank))
        step_end();
    else
        summary_print();
    return 0;
}
