/* Sends notices from a job's process. It is part of both the shim and the back ends. */
#ifndef MPIACCT_PMPI_COURIER_H
#define MPIACCT_PMPI_COURIER_H

#include <stdbool.h>

#include "common/notice.h"

/* An environment variable as a number, or 0. */
uint32_t courier_number(const char *variable);

/* The Slurm task that this process runs under, numbered within the node. */
uint32_t courier_task(void);

/* A number that tells the step from the job's others, and is the same on all its nodes. */
uint32_t courier_step(void);

/* Whether anyone is measuring this process. */
bool courier_wanted(void);

/* Calls notice_send for each who measures this process, and keeps errno. */
void courier_send(struct notice *notice, int fd);

/* Says why this process is not counted. */
void courier_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
