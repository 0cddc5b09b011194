/* The thread that does a step's work inside slurmstepd. Everything that could get stuck happens
 * there, such as PMIx, the disk, munge and the network, and slurmstepd waits only so long. */
#ifndef MPIACCT_SPANK_WORKER_H
#define MPIACCT_SPANK_WORKER_H

#include "accounting/node/board.h"
#include "common/config.h"
#include "common/record.h"

struct worker;

struct task_event {
    uint32_t task;   /* within the node */
    uint32_t number; /* within the step */
    pid_t pid;
    bool gpus;

    /* Only when it has ended. */
    struct metrics usage;
    uint32_t pmix_job;
    uint32_t pmix_rank;
};

struct worker_options {
    const char *command;
    const char *socket_path;
    bool detail;
    struct board board;
    uint32_t interval; /* seconds between snapshots */
};

/* config must never be freed, since the thread may outlast worker_finish. */
struct worker *worker_create(struct config *config, const Record__Node *step,
                             const struct worker_options *options, struct error *error);

void worker_task_started(struct worker *worker, const struct task_event *event);

/* After the last task it waits for the record to be delivered, so that it is there for the user
 * when srun returns. */
void worker_task_ended(struct worker *worker, const struct task_event *event, bool last);

/* Reports any ranks that outlived the tasks, and ends the worker. */
void worker_finish(struct worker *worker);

/* For a step that is not measured: briefly sends what earlier steps have left in the spool. */
void worker_flush(struct config *config);

#endif
