/* A step's life in slurmstepd. Nothing here fails, or holds the step up for long. */
#ifndef MPIACCT_SPANK_STEP_H
#define MPIACCT_SPANK_STEP_H

#include <slurm/spank.h>

/* The arguments are those of the plugin's line in plugstack.conf. */
void step_begin(spank_t spank, int argc, char **argv);
void step_prepare_task(spank_t spank);
void step_task_started(spank_t spank);
void step_task_ended(spank_t spank);
void step_end(void);

#endif
