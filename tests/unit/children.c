/* This process stands in for slurmstepd, with real children and clones. */
#include "tests/unit/unit.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "spank/children.h"

enum { TASKS = 2, CLONE_STACK_SIZE = 1 << 20 };

struct call {
    struct children *children;
    uint32_t task;
    struct metrics usage;
};

static pid_t burn(uint64_t ms)
{
    const pid_t pid = fork();

    assert_true(pid >= 0);
    if (pid > 0)
        return pid;
    while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) < ms * NS_PER_MS)
        continue;
    _exit(0);
}

/* Returns its CPU time in microseconds. */
static uint64_t reap(pid_t pid)
{
    struct rusage usage;

    assert_int_equal(wait4(pid, NULL, 0, &usage), pid);
    return timeval_us(usage.ru_utime) + timeval_us(usage.ru_stime);
}

static int task_exit(void *argument)
{
    struct call *const call = argument;

    call->usage = children_remove(call->children, call->task);
    return 0;
}

static int contained_task_exit(void *call)
{
    static _Alignas(16) char stack[CLONE_STACK_SIZE];

    reap(clone(task_exit, stack + sizeof stack, CLONE_VM | SIGCHLD, call));
    return 0;
}

static void each_task_gets_its_own_time(int (*callback)(void *))
{
    struct call call = {.children = children_create(TASKS)};
    pid_t pids[TASKS];

    reap(burn(50)); /* another plugin's child */
    for (uint32_t task = 0; task < TASKS; task++) {
        pids[task] = burn(100 - 50 * task);
        children_add(call.children, task, pids[task]);
    }
    for (; call.task < TASKS; call.task++) {
        const uint64_t used = reap(pids[call.task]);
        callback(&call);
        assert_in_range(call.usage.value[METRIC_USER_CPU] + call.usage.value[METRIC_SYSTEM_CPU],
                        used - 10, used + 20000);
    }
}

TEST(in_slurmstepd_each_task_gets_its_own_time)
{
    each_task_gets_its_own_time(task_exit);
}

TEST(in_a_clone_each_task_gets_its_own_time)
{
    each_task_gets_its_own_time(contained_task_exit);
}

TEST(tasks_that_were_waited_for_together_get_no_time_rather_than_each_others)
{
    struct children *const children = children_create(TASKS);
    const pid_t pids[TASKS] = {burn(1), burn(1)};

    for (uint32_t task = 0; task < TASKS; task++)
        children_add(children, task, pids[task]);
    for (uint32_t task = 0; task < TASKS; task++)
        reap(pids[task]);
    for (uint32_t task = 0; task < TASKS; task++)
        assert_int_equal(children_remove(children, task).known, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_slurmstepd_each_task_gets_its_own_time),
        cmocka_unit_test(in_a_clone_each_task_gets_its_own_time),
        cmocka_unit_test(tasks_that_were_waited_for_together_get_no_time_rather_than_each_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
