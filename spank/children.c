#include "spank/children.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "accounting/node/usage.h"
#include "common/clock.h"
#include "spank/thread.h"

/* It runs out only if slurmstepd has died or been stopped. */
#define PATIENCE_NS NS_PER_S

struct children {
    pid_t parent;
    sem_t asked;
    sem_t answered;
    struct rusage answer;

    struct rusage total; /* when a task last began or ended */
    bool mixed;
    uint32_t task_count;
    pid_t pids[]; /* 0 for a task that is not running */
};

static void *answer_clones(void *argument)
{
    struct children *const children = argument;

    for (;;)
        if (sem_wait(&children->asked) == 0) {
            getrusage(RUSAGE_CHILDREN, &children->answer);
            sem_post(&children->answered);
        }
    return NULL;
}

struct children *children_create(uint32_t task_count)
{
    struct children *const children = calloc(1, sizeof *children + task_count * sizeof(pid_t));
    pthread_t thread;

    if (!children)
        return NULL;
    children->parent = getpid();
    children->task_count = task_count;
    sem_init(&children->asked, 0, 0);
    sem_init(&children->answered, 0, 0);
    errno = thread_start(&thread, answer_clones, children);
    if (errno == 0)
        return children;
    free(children);
    return NULL;
}

/* Returns what has been added to the total. */
static struct metrics read_total(struct children *children)
{
    struct rusage before = children->total;
    struct rusage own;

    if (getpid() == children->parent) {
        getrusage(RUSAGE_CHILDREN, &children->total);
    } else if (!children->mixed && sem_post(&children->asked) == 0 &&
               thread_await(&children->answered, PATIENCE_NS)) {
        children->total = children->answer;
        /* Earlier clones are children too, with slurmstepd's own peak. */
        getrusage(RUSAGE_SELF, &own);
        if (own.ru_maxrss > before.ru_maxrss)
            before.ru_maxrss = own.ru_maxrss;
    } else {
        children->mixed = true;
    }
    return usage_between(&before, &children->total);
}

void children_add(struct children *children, uint32_t task, pid_t pid)
{
    if (task < children->task_count)
        children->pids[task] = pid;
    read_total(children); /* so that what other plugins have run is no task's */
}

struct metrics children_remove(struct children *children, uint32_t task)
{
    const struct metrics usage = read_total(children);

    /* With srun --wait-for-children, slurmstepd waits for several before it tells us of one. */
    for (uint32_t i = 0; i < children->task_count; i++)
        if (i == task)
            children->pids[i] = 0;
        else if (children->pids[i] && kill(children->pids[i], 0) != 0 && errno == ESRCH)
            children->mixed = true;
    return children->mixed ? (struct metrics){0} : usage;
}
