/* mpiacct-admin: an administrator's tasks. */
#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/node/spool.h"
#include "common/clock.h"

static bool flush(struct config *config, struct error *error)
{
    struct flush run = {
        .start_by = UINT64_MAX, .patience = 10 * NS_PER_S, .deadline = UINT64_MAX, .insist = true};

    config_add_slurm(config);
    const bool ok = spool_is_empty(config) || spool_flush(config, &run, error);
    if (ok || run.delivered > 0)
        printf("%u record%s delivered\n", run.delivered, run.delivered == 1 ? "" : "s");
    if (ok && run.set_aside > 0)
        return fail(error, "%u corrupt record%s set aside as %s/*.bad", run.set_aside,
                    run.set_aside == 1 ? "" : "s", config->spool_dir);
    return ok;
}

static const struct task_entry {
    const char *name;
    bool (*run)(struct config *config, struct error *error);
    const char *help;
} tasks[] = {
    {"flush", flush, "send this node's spooled records to the collector"},
    {0},
};

static void print_help(void)
{
    puts("Usage: mpiacct-admin TASK\n");
    for (const struct task_entry *task = tasks; task->name; task++)
        printf("  %-8s %s\n", task->name, task->help);
    puts("\nThe configuration is $MPIACCT_CONF, or else mpiacct.conf beside slurm.conf.");
}

static bool run_task(int argc, char **argv, struct error *error)
{
    const struct task_entry *task = tasks;
    struct config config;

    if (argc < 2)
        return fail(error, "name a task; see mpiacct-admin --help");
    while (task->name && strcmp(task->name, argv[1]) != 0)
        task++;
    if (!task->name || argc > 2)
        return fail(error, "unexpected \"%.60s\"; see mpiacct-admin --help",
                    argv[task->name ? 2 : 1]);
    const bool ok = config_load(&config, NULL, error) && task->run(&config, error);
    config_clear(&config);
    return ok;
}

static bool is_flag(const char *argument, const char *letter, const char *name)
{
    return strcmp(argument, letter) == 0 || strcmp(argument, name) == 0;
}

int main(int argc, char **argv)
{
    struct error error;

    if (is_flag(argv[argc - 1], "-h", "--help")) {
        print_help();
    } else if (is_flag(argv[argc - 1], "-V", "--version")) {
        puts(PACKAGE_STRING);
    } else if (!run_task(argc, argv, &error)) {
        fprintf(stderr, "mpiacct-admin: %s\n", error.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
