/* What slurmstepd tells us about the step, and how we speak to it. */
#ifndef MPIACCT_SPANK_JOB_H
#define MPIACCT_SPANK_JOB_H

#include <slurm/spank.h>

#include "common/record.h"

/* To slurmd's log. slurm_error would go to the job's stderr as well. */
#define job_log(format, ...) slurm_info("mpiacct: " format, __VA_ARGS__)

/* A variable of the job's environment, or NULL. It is valid until that is next changed. */
const char *job_getenv(spank_t spank, const char *name);

/* The same as a number, or fallback. */
uint32_t job_getenv_number(spank_t spank, const char *name, uint32_t fallback);

/* The first NAME=VALUE of the job's environment that starts with prefix, or NULL. */
const char *job_find_variable(spank_t spank, const char *prefix);

/* What the step runs, as the user gave it, and its base name. */
const char *job_program(spank_t spank);
const char *job_command(spank_t spank);

/* Fills in which step this is, and where. Returns false for the extern step. */
bool job_describe(spank_t spank, Record__Node *step);

#endif
