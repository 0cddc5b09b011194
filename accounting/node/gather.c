#include "accounting/node/gather.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "accounting/node/inbox.h"
#include "accounting/node/interfaces.h"
#include "accounting/node/process.h"
#include "accounting/node/usage.h"
#include "common/clock.h"

/* The most that one gather_serve deals with, of notices and of exits. */
enum { BATCH = 1024 };

struct gather {
    struct roster *roster;
    int events;
    int inbox;
    int timer; /* for the timeline */
    uint64_t start;
    struct interfaces interfaces; /* with no sysfs while they are not watched */
    char *path;
    struct processes processes;
    size_t process_count;
    size_t process_limit;
    bool *reaped; /* for each task: its usage is the kernel's whole account */
};

static bool watch(const struct gather *gather, int fd, struct process *process)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = process};
    return epoll_ctl(gather->events, EPOLL_CTL_ADD, fd, &event) == 0;
}

/* Each second at first, so that a short step has a timeline too, and in the end each minute. */
static bool set_timer(const struct gather *gather)
{
    const uint64_t seconds = (monotonic_ns() - gather->start) / NS_PER_S / 8 + 1;
    const struct itimerspec once = {.it_value.tv_sec = (time_t)(seconds < 60 ? seconds : 60)};

    return timerfd_settime(gather->timer, 0, &once, NULL) == 0;
}

struct gather *gather_create(struct roster *roster, struct error *error)
{
    struct gather *const gather = calloc(1, sizeof *gather);

    if (gather) {
        /* Two descriptors each, and half of all are left to slurmstepd. */
        const long limit = sysconf(_SC_OPEN_MAX) / 4;
        *gather =
            (struct gather){.roster = roster,
                            .events = epoll_create1(EPOLL_CLOEXEC),
                            .inbox = -1,
                            .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
                            .start = monotonic_ns(),
                            .process_limit = limit < 4096 ? (size_t)limit : 4096,
                            .reaped = calloc(roster->task_count, sizeof(bool))};
        if (gather->reaped && watch(gather, gather->timer, NULL) && set_timer(gather))
            return gather;
    }
    error_set(error, "cannot watch the step: %m");
    gather_destroy(gather);
    return NULL;
}

static uint32_t task_index(const struct gather *gather, const struct task *task)
{
    return (uint32_t)(task - gather->roster->tasks);
}

/* Closing is not enough, while a task that has been forked holds a copy of the descriptor. */
static void unwatch(const struct gather *gather, struct process *process)
{
    if (process->pidfd < 0)
        return;
    epoll_ctl(gather->events, EPOLL_CTL_DEL, process->pidfd, NULL);
    close(process->pidfd);
    process->pidfd = -1;
}

static void drop(struct gather *gather, struct process *process)
{
    unwatch(gather, process);
    if (process->ledger >= 0)
        close(process->ledger);
    if (LIST_FIRST(&gather->processes) == process) /* spelt out for the static analyser */
        LIST_FIRST(&gather->processes) = LIST_NEXT(process, link);
    LIST_REMOVE(process, link);
    gather->process_count--;
    free(process);
}

void gather_destroy(struct gather *gather)
{
    if (!gather)
        return;
    for (struct process *process = LIST_FIRST(&gather->processes), *next; process; process = next) {
        next = LIST_NEXT(process, link);
        drop(gather, process);
    }
    if (gather->inbox >= 0) {
        unlink(gather->path);
        close(gather->inbox);
    }
    if (gather->timer >= 0)
        close(gather->timer);
    if (gather->events >= 0)
        close(gather->events);
    free(gather->reaped);
    free(gather->path);
    free(gather);
}

bool gather_listen(struct gather *gather, const char *path, uid_t uid, struct error *error)
{
    gather->path = strdup(path);
    if (!gather->path)
        return fail(error, "out of memory");
    gather->inbox = inbox_open(path, uid, error);
    return gather->inbox >= 0 &&
           (watch(gather, gather->inbox, NULL) || fail(error, "cannot watch %s: %m", path));
}

void gather_read_network(struct gather *gather, bool last)
{
    struct metrics metrics;

    if (!gather->interfaces.sysfs)
        return;
    interfaces_read(&gather->interfaces, &metrics);
    roster_set_network(gather->roster, &metrics, gather->interfaces.problem.text);
    if (last) {
        board_stop_claiming(&gather->interfaces.board);
        gather->interfaces.sysfs = NULL;
    }
}

void gather_start_network(struct gather *gather, struct board board)
{
    gather->interfaces.board = board;
    gather->interfaces.sysfs = "/sys";
    gather_read_network(gather, false);
}

int gather_fd(const struct gather *gather)
{
    return gather->events;
}

static void enrol_ledger(struct gather *gather, struct process *process)
{
    process_enrol(process, gather->roster, RECORD__SOURCE__LEDGER);
    drop(gather, process);
}

static struct process *find_awaited(const struct gather *gather, uint32_t task)
{
    struct process *process;

    LIST_FOREACH (process, &gather->processes, link)
        if (process->task == task && process->awaited_token)
            break;
    return process;
}

static void rank_ended(struct gather *gather, struct process *process)
{
    struct ledger_header header = {0};

    process->end = monotonic_ns();
    process->usage = usage_of_process(process->pid);
    unwatch(gather, process);
    if (pread(process->ledger, &header, sizeof header, 0) != sizeof header || !header.published ||
        !header.token) {
        enrol_ledger(gather, process);
        return;
    }
    /* PMIx keeps only a task's last copy. */
    struct process *const earlier = find_awaited(gather, process->task);
    if (earlier)
        enrol_ledger(gather, earlier);
    process->awaited_token = header.token;
}

static void task_exited(struct gather *gather, struct process *process)
{
    const struct metrics usage = usage_of_exited_child(process->pid);

    if (usage.known) {
        gather->roster->tasks[process->task].usage = usage;
        gather->reaped[process->task] = true;
    }
    drop(gather, process);
}

static void ended(struct gather *gather, struct process *process)
{
    if (process->ledger >= 0)
        rank_ended(gather, process);
    else
        task_exited(gather, process);
}

/* Takes over ledger if it returns true. */
static bool add_process(struct gather *gather, const struct task *task, pid_t pid, int ledger)
{
    struct process *const process =
        gather->process_count < gather->process_limit ? malloc(sizeof *process) : NULL;

    if (!process)
        return false;
    *process = (struct process){.task = task_index(gather, task),
                                .pid = pid,
                                .pidfd = (int)syscall(SYS_pidfd_open, pid, 0),
                                .ledger = ledger};
    const bool gone = process->pidfd < 0 && errno == ESRCH;
    LIST_INSERT_HEAD(&gather->processes, process, link);
    gather->process_count++;
    if (gone)
        ended(gather, process);
    else
        watch(gather, process->pidfd, process); /* if that fails, the sweep finds it */
    return true;
}

static void read_letter(struct gather *gather, const struct letter *letter)
{
    struct task *const task = roster_task(gather->roster, letter->notice.task);

    if (letter->pid && letter->notice.max_rss && !gather->reaped[task_index(gather, task)])
        metrics_add(&task->usage, METRIC_MAX_RSS, letter->notice.max_rss);
    if (letter->pid)
        roster_note(task, letter->notice.note);
    if (letter->fd < 0)
        return;
    if (!letter->pid || !reading_is_safe(letter->fd))
        roster_refuse(gather->roster, task, "its ledger is not one of this version of mpiacct");
    else if (!add_process(gather, task, letter->pid, letter->fd))
        roster_refuse(gather->roster, task, "too many ranks at once on one node");
    else
        return;
    close(letter->fd);
}

static void extend_timeline(const struct gather *gather)
{
    struct metrics totals = gather->roster->totals;

    if (processes_add_up(&gather->processes, &totals))
        timeline_add(&gather->roster->timeline, (monotonic_ns() - gather->start) / NS_PER_US,
                     &totals);
    set_timer(gather);
}

void gather_serve(struct gather *gather)
{
    struct epoll_event events[BATCH];
    struct letter letter;
    uint64_t expirations;

    for (int i = 0; i < BATCH && gather->inbox >= 0 && inbox_take(gather->inbox, &letter); i++)
        read_letter(gather, &letter);
    const int count = epoll_wait(gather->events, events, BATCH, 0);
    for (int i = 0; i < count; i++)
        if (events[i].data.ptr)
            ended(gather, events[i].data.ptr);
    if (read(gather->timer, &expirations, sizeof expirations) > 0) {
        extend_timeline(gather);
        gather_read_network(gather, false); /* so that a reset loses little */
    }
}

void gather_task_started(struct gather *gather, uint32_t index, uint32_t number, pid_t pid)
{
    struct task *const task = roster_task(gather->roster, index);

    task->pid = pid;
    task->number = number;
    add_process(gather, task, pid, -1);
}

static bool holds_ledger_of(const struct gather *gather, uint32_t task)
{
    const struct process *process;

    LIST_FOREACH (process, &gather->processes, link)
        if (process->task == task && process->ledger >= 0)
            break;
    return process != NULL;
}

static void enrol_copy(struct gather *gather, struct task *task, struct reading *copy)
{
    struct process *const process = find_awaited(gather, task_index(gather, task));

    if (process && process->awaited_token == copy->header.token) {
        process_enrol_copy(process, gather->roster, copy);
        drop(gather, process);
    } else if (!holds_ledger_of(gather, task_index(gather, task)) &&
               !roster_has(gather->roster, copy->header.token)) {
        copy->header.state = LEDGER_FINISHED;
        *task->note = '\0'; /* it may have said why it has no ledger */
        roster_add(gather->roster, copy, task, 0, RECORD__SOURCE__PMIX);
    }
}

void gather_task_ended(struct gather *gather, uint32_t index, const struct metrics *usage,
                       const void *published, size_t size)
{
    struct task *const task = roster_task(gather->roster, index);
    struct reading copy;
    struct error error;

    gather_serve(gather);
    if (!gather->reaped[task_index(gather, task)])
        metrics_fold(&task->usage, usage);
    if (published && reading_parse(&copy, published, size, monotonic_ns(), &error)) {
        enrol_copy(gather, task, &copy);
        reading_clear(&copy);
    } else if (published) {
        roster_refuse(gather->roster, task, error.text);
    }
    struct process *const unclaimed = find_awaited(gather, task_index(gather, task));
    if (unclaimed)
        enrol_ledger(gather, unclaimed);
}

void gather_sweep(struct gather *gather)
{
    gather_serve(gather);
    for (struct process *process = LIST_FIRST(&gather->processes), *next; process; process = next) {
        next = LIST_NEXT(process, link);
        if (process->ledger >= 0)
            enrol_ledger(gather, process);
    }
}

struct roster *gather_snapshot(const struct gather *gather)
{
    return processes_snapshot(&gather->processes, gather->roster);
}
