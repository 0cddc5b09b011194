/* mpiacct-admin: an administrator's tasks. */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "accounting/check/check.h"
#include "accounting/cli/finish.h"
#include "accounting/cli/flags.h"
#include "accounting/cli/manual.h"
#include "accounting/cli/tasks.h"
#include "accounting/node/delivery.h"
#include "accounting/node/rundir.h"
#include "accounting/node/spool.h"
#include "accounting/store/upkeep.h"
#include "common/clock.h"
#include "common/text.h"

static void warn(const struct error *problem)
{
    fprintf(stderr, "mpiacct-admin: %s\n", problem->text);
}

/* A timer runs this on every node, so with nothing to do it reads little and says nothing. */
static bool flush(struct config *config, G_GNUC_UNUSED const char *operand, struct error *error)
{
    struct delivery run = {config,     UINT64_MAX,     10 * NS_PER_S,
                           UINT64_MAX, .insist = true, .warn = warn};

    if (rundir_prepare(config, error))
        rundir_sweep(config);
    else
        warn(error);
    if (!config->run_dir)
        return fail(error, "out of memory");
    if (spool_is_empty(config))
        return true;
    config_add_slurm(config);
    const bool ok = delivery_flush(&run, error);
    if (run.delivered > 0)
        printf("%u record%s delivered\n", run.delivered, text_plural(run.delivered));
    if (ok && run.set_aside > 0)
        return fail(error, "%u corrupt record%s set aside as %s/*.bad", run.set_aside,
                    text_plural(run.set_aside), config->spool_dir);
    return ok;
}

static bool check(G_GNUC_UNUSED struct config *config, G_GNUC_UNUSED const char *operand,
                  struct error *error)
{
    return check_host(error);
}

static bool purge(struct config *config, G_GNUC_UNUSED const char *operand, struct error *error)
{
    enum { BATCH = 1000 };
    struct store *const store = store_create(config->storage, STORE_FOLLOW, error);

    config_add_slurm(config);
    struct upkeep upkeep = {config->cluster_name ? config->cluster_name : "", time(NULL),
                            .batch = BATCH};
    const bool ok = store && upkeep_run(store, config, &upkeep, error);
    store_destroy(store);
    if (ok)
        printf("%" PRIu64 " job%s booked, %" PRIu64 " lost their ranks, %" PRIu64 " deleted%s\n",
               upkeep.booked, text_plural(upkeep.booked), upkeep.purge.bared, upkeep.purge.deleted,
               config->purge_ranks_after || config->purge_jobs_after
                   ? ""
                   : "; neither PurgeRanksAfter nor PurgeJobsAfter is set");
    return ok;
}

static const struct task_entry {
    const char *name;
    const char *operand; /* its name, if the task needs one */
    bool (*run)(struct config *config, const char *operand, struct error *error);
    const char *help;
} tasks[] = {
    {"backup", "FILE", task_backup, "copy the store, as it is now, into a new SQLite file"},
    {"check", NULL, check, "test the installation on this host, and print how to fix it"},
    {"flush", NULL, flush, "send this node's spooled records to the collector"},
    {"move", "FILE", task_move,
     "copy a SQLite store or a backup into the empty one that Storage names"},
    {"purge", NULL, purge,
     "apply PurgeRanksAfter and PurgeJobsAfter now, as the collector does each minute"},
    {0},
};

static void describe_tasks(struct manual *manual)
{
    manual_section(manual, "Tasks");
    for (const struct task_entry *task = tasks; task->name; task++) {
        g_autofree char *usage = g_strjoin(" ", task->name, task->operand, NULL);
        manual_item(manual, usage, task->help);
    }
}

static const struct program program = {
    .name = "mpiacct-admin",
    .summary = "an administrator's tasks for mpiacct",
    .usage = "TASK [FILE]",
    .description = "Do one task. The configuration is $MPIACCT_CONF, or else mpiacct.conf beside "
                   "slurm.conf.",
    .examples = "mpiacct-admin check\n"
                "mpiacct-admin backup /backup/mpiacct.db",
    .describe_more = describe_tasks,
};

static bool run_task(char **words, struct error *error)
{
    const struct task_entry *task = tasks;
    struct config config;

    if (!words[0])
        return fail(error, "name a task; see mpiacct-admin --help");
    while (task->name && strcmp(task->name, words[0]) != 0)
        task++;
    if (task->operand && !words[1])
        return fail(error, "%s needs a %s; see mpiacct-admin --help", task->name, task->operand);
    const char *const extra = words[!task->name ? 0 : task->operand ? 2 : 1];
    if (extra || !task->name)
        return fail(error, "unexpected \"%.60s\"; see mpiacct-admin --help", extra);
    /* To the check, a bad configuration is one finding among others. */
    const bool ok = (config_load(&config, NULL, error) || task->run == check) &&
                    task->run(&config, words[1], error);
    config_clear(&config);
    return ok;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct error error;
    char **operands;

    const bool ok =
        flags_parse(&program, argv, NULL, &operands, &error) && run_task(operands, &error);
    return finish_command(program.name, ok, &error);
}
