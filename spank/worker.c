#include "spank/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "accounting/node/compose.h"
#include "accounting/node/delivery.h"
#include "accounting/node/gather.h"
#include "accounting/node/rundir.h"
#include "accounting/wire/silence.h"
#include "common/clock.h"
#include "pmix_hooks/fetch.h"
#include "spank/job.h"
#include "spank/snapshot.h"
#include "spank/thread.h"

/* How long the end of a step's tasks may be held up, and how much of that the collector may take.
 * The rest of 2 s is for srun's closing line. */
#define HOLD_NS (1200 * NS_PER_MS)
#define DELIVERY_NS (1100 * NS_PER_MS)
/* How long slurmstepd may wait in all. */
#define LAST_HOLD_NS (1900 * NS_PER_MS)
/* How long a step goes on with other steps' records. */
#define BACKLOG_NS (100 * NS_PER_MS)

#define FIRST_SNAPSHOT_NS (2 * NS_PER_S)
#define SNAPSHOT_STAGGER_NS (4 * NS_PER_MS)

enum order_kind { TASK_STARTED, TASK_ENDED, REPORT, FINISH };

struct order {
    enum order_kind kind;
    struct task_event event;
};
_Static_assert(sizeof(struct order) <= PIPE_BUF, "a pipe carries an order in one piece");

struct worker {
    struct config *config;
    pthread_t thread;
    int orders[2];
    sem_t reported;
    atomic_bool abandoned; /* slurmstepd has gone on, to shut its PMIx server down */
    uint64_t held;         /* how long slurmstepd has waited for us */

    Record__Node step;
    uint64_t start; /* the wall clock may be stepped while we run */
    char command[NAME_MAX + 1];
    char node[HOST_NAME_MAX + 1];
    struct roster *roster;
    struct gather *gather;
    struct board board;
    bool any_task;
    bool reported_once;
    uint64_t interval;
    uint64_t next_snapshot; /* 0 before the first task, and after the last */
    size_t reported_ledgers;
};

static void log_problem(const struct error *problem)
{
    job_log("%s", problem->text);
}

static struct delivery plan_delivery(const struct config *config, uint64_t patience)
{
    return (struct delivery){config, BACKLOG_NS, patience, monotonic_ns() + patience,
                             .warn = log_problem};
}

static size_t ledger_count(const struct roster *roster)
{
    return roster->rank_count + roster->refused;
}

static bool compose(struct worker *worker, struct roster *roster, ProtobufCBinaryData *packed,
                    struct error *error)
{
    Record__Node *const step = &worker->step;

    step->sequence++;
    step->end_us = step->start_us + (monotonic_ns() - worker->start) / NS_PER_US;
    step->has_snapshot = step->snapshot = roster != worker->roster;
    return compose_record(step, roster, packed, error);
}

static void report(struct worker *worker)
{
    ProtobufCBinaryData packed;
    struct error error;

    if (worker->gather)
        gather_read_network(worker->gather, true);
    worker->next_snapshot = 0;
    worker->reported_once = true;
    worker->reported_ledgers = ledger_count(worker->roster);
    if (!compose(worker, worker->roster, &packed, &error)) {
        delivery_count_loss(worker->config, &error);
        log_problem(&error);
        return;
    }
    struct delivery delivery = plan_delivery(worker->config, DELIVERY_NS);
    if (!delivery_add(&delivery, &worker->step, &packed, &error))
        log_problem(&error);
    free(packed.data);
}

/* The first comes early, and a large step's nodes are spread out so as not to swamp the collector.
 */
static void plan_snapshots(struct worker *worker)
{
    const uint64_t spread = worker->step.node_count * SNAPSHOT_STAGGER_NS;

    worker->next_snapshot =
        monotonic_ns() + FIRST_SNAPSHOT_NS +
        worker->step.id % ((spread < worker->interval ? spread : worker->interval) + 1);
}

/* Returns the milliseconds until the next one, or -1. */
static int send_due_snapshot(struct worker *worker)
{
    ProtobufCBinaryData packed;
    struct error ignored; /* the final record will meet it too */

    if (worker->next_snapshot == 0)
        return -1;
    if (monotonic_ns() >= worker->next_snapshot) {
        gather_read_network(worker->gather, false);
        struct roster *const roster = snapshot_is_busy() ? NULL : gather_snapshot(worker->gather);
        if (roster && compose(worker, roster, &packed, &ignored))
            snapshot_send(worker->config, packed);
        roster_destroy(roster);
        worker->next_snapshot = monotonic_ns() + worker->interval;
    }
    return (int)(elapsed(monotonic_ns(), worker->next_snapshot) / NS_PER_MS) + 1;
}

static void start_task(struct worker *worker, const struct task_event *event)
{
    /* Until now slurmstepd has had the user's id, which munge would have told the collector. */
    if (!worker->any_task)
        plan_snapshots(worker);
    worker->any_task = true;
    worker->step.has_gpus = worker->step.gpus = event->gpus;
    gather_task_started(worker->gather, event->task, event->number, event->pid);
}

static void end_task(struct worker *worker, const struct task_event *event)
{
    size_t size = 0;
    void *const published = worker->abandoned ? NULL
                                              : pmix_fetch(event->pmix_job, worker->step.step_id,
                                                           event->pmix_rank, &size);

    gather_task_ended(worker->gather, event->task, &event->usage, published, size);
    free(published);
}

static void finish(struct worker *worker)
{
    gather_sweep(worker->gather);
    gather_destroy(worker->gather);
    worker->gather = NULL;
    if (worker->any_task &&
        (!worker->reported_once || ledger_count(worker->roster) > worker->reported_ledgers))
        report(worker);
    rundir_sweep(worker->config);
}

/* Returns whether there is more to do. */
static bool obey(struct worker *worker, const struct order *order)
{
    const struct task_event *const event = &order->event;

    switch (order->kind) {
    case TASK_STARTED:
        start_task(worker, event);
        return true;
    case TASK_ENDED:
        end_task(worker, event);
        return true;
    case REPORT:
        report(worker);
        sem_post(&worker->reported);
        return true;
    default:
        finish(worker);
        return false;
    }
}

static void *work(void *argument)
{
    struct worker *const worker = argument;
    struct pollfd watched[] = {{.fd = gather_fd(worker->gather), .events = POLLIN},
                               {.fd = worker->orders[0], .events = POLLIN}};
    struct order order;

    gather_start_network(worker->gather, worker->board);
    config_add_slurm(worker->config);
    worker->step.cluster = worker->config->cluster_name;
    for (;;) {
        poll(watched, 2, send_due_snapshot(worker));
        if (watched[0].revents)
            gather_serve(worker->gather);
        while (read(worker->orders[0], &order, sizeof order) == sizeof order)
            if (!obey(worker, &order))
                return NULL;
    }
}

static void destroy(struct worker *worker)
{
    gather_destroy(worker->gather);
    roster_destroy(worker->roster);
    for (int i = 0; i < 2; i++)
        if (worker->orders[i] >= 0)
            close(worker->orders[i]);
    free(worker);
}

static bool start(struct worker *worker, const struct worker_options *options, struct error *error)
{
    worker->roster = roster_create(worker->step.task_count, options->detail);
    if (!worker->roster || pipe2(worker->orders, O_CLOEXEC | O_NONBLOCK) != 0 ||
        getrandom(&worker->step.id, sizeof worker->step.id, GRND_NONBLOCK) < 0)
        return fail(error, "%m");
    worker->gather = gather_create(worker->roster, error);
    if (!worker->gather)
        return false;
    if (!gather_listen(worker->gather, options->socket_path, worker->step.uid, error))
        job_log("%s; check RunDir. Only ranks that finalize under PMIx are counted", error->text);
    errno = thread_start(&worker->thread, work, worker);
    return errno == 0 || fail(error, "cannot start a thread: %m");
}

struct worker *worker_create(struct config *config, const Record__Node *step,
                             const struct worker_options *options, struct error *error)
{
    struct worker *const worker = malloc(sizeof *worker);

    if (!worker) {
        error_set(error, "out of memory");
        return NULL;
    }
    *worker = (struct worker){
        .config = config, .orders = {-1, -1}, .step = *step, .start = monotonic_ns()};
    sem_init(&worker->reported, 0, 0);
    snprintf(worker->command, sizeof worker->command, "%s", options->command);
    worker->board = options->board;
    worker->interval = options->interval * NS_PER_S;
    snprintf(worker->node, sizeof worker->node, "%s", step->node);
    worker->step.command = worker->command;
    worker->step.node = worker->node;
    if (start(worker, options, error))
        return worker;
    destroy(worker);
    return NULL;
}

/* The pipe fills only if hundreds of tasks end faster than the worker can follow. */
static void send_order(struct worker *worker, enum order_kind kind, const struct task_event *event)
{
    const struct order order = {kind, event ? *event : (struct task_event){0}};
    struct pollfd room = {.fd = worker->orders[1], .events = POLLOUT};

    while (write(room.fd, &order, sizeof order) < 0 && worker->held < HOLD_NS) {
        const uint64_t start = monotonic_ns();
        poll(&room, 1, (int)((HOLD_NS - worker->held) / NS_PER_MS) + 1);
        worker->held += monotonic_ns() - start;
    }
}

void worker_task_started(struct worker *worker, const struct task_event *event)
{
    send_order(worker, TASK_STARTED, event);
}

void worker_task_ended(struct worker *worker, const struct task_event *event, bool last)
{
    send_order(worker, TASK_ENDED, event);
    if (!last)
        return;
    send_order(worker, REPORT, NULL);

    const uint64_t start = monotonic_ns();
    thread_await(&worker->reported, elapsed(worker->held, HOLD_NS));
    worker->held += monotonic_ns() - start;
    /* The worker is stuck where it has no deadline, as in munge or a name server. */
    if (worker->held >= HOLD_NS)
        silence_note(worker->config, SILENCE_OF_ALL);
}

void worker_finish(struct worker *worker)
{
    send_order(worker, FINISH, NULL);
    if (thread_join(worker->thread, elapsed(worker->held, LAST_HOLD_NS))) {
        destroy(worker);
        return;
    }
    worker->abandoned = true;
    job_log("gave up waiting for this step's record; look for it in %s", worker->config->spool_dir);
}

static void *flush_backlog(void *config)
{
    struct error error;

    config_add_slurm(config);
    struct delivery delivery = plan_delivery(config, 2 * BACKLOG_NS);
    if (!delivery_flush(&delivery, &error))
        log_problem(&error);
    return NULL;
}

void worker_flush(struct config *config)
{
    pthread_t thread;

    if (thread_start(&thread, flush_backlog, config) == 0 && !thread_join(thread, 3 * BACKLOG_NS))
        silence_note(config, SILENCE_OF_ALL);
}
