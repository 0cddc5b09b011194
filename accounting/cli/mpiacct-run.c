/* mpiacct-run: time(1) for MPI programs on one machine, with no Slurm and no daemon. */
#include <errno.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accounting/cli/diagnosis/diagnose.h"
#include "accounting/cli/flags.h"
#include "accounting/cli/source.h"
#include "accounting/cli/supervise.h"
#include "accounting/model/jobid.h"
#include "accounting/node/compose.h"
#include "accounting/store/store.h"
#include "common/clock.h"
#include "common/words.h"

/* As env(1) has them. */
enum { EXIT_OUR_FAULT = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

struct run {
    const char *db;
    const char *word_list;
    struct words words;
    char **command;
    struct store *store;
    struct roster *roster;
    Record__Node step;
    uint64_t start;
    int status;
};

static const struct flag flags[] = {
    {0, "db", "FILE", flag_set_text, offsetof(struct run, db), 0,
     "the store (default: $MPIACCT_DB, or else mpiacct.db)"},
    {0, "mpi-volume", "[WORDS]", flag_set_text, offsetof(struct run, word_list), 0,
     "as for srun: detail, internal, quiet, off"},
    {0},
};

static const struct program program = {
    .name = "mpiacct-run",
    .summary = "record the MPI time and traffic of a command, without Slurm",
    .usage = "[OPTION...] [--] COMMAND...",
    .description = "Run COMMAND, record the CPU time, MPI time and bytes of its ranks on this "
                   "machine, and exit as it does.",
    .groups = (const struct flag_group[]){{"Options", flags, 0}, {0}},
    .examples = "mpiacct-run -- mpirun -n 4 ./solver\n"
                "mpiacct --db mpiacct.db -j 1 --ranks",
    .runs_a_command = true,
};

static bool parse(char **argv, struct run *run, struct error *error)
{
    if (!flags_parse(&program, argv, run, &run->command, error))
        return false;
    if (!run->db)
        run->db = "mpiacct.db";
    return words_parse(run->word_list, &run->words, error) &&
           (*run->command || fail(error, "give a command to run; see mpiacct-run --help"));
}

/* A store that cannot be written shows before the command has run, not after. */
static bool prepare(struct run *run, struct error *error)
{
    Record__Node *const step = &run->step;

    record__node__init(step);
    step->sequence = step->node_count = 1;
    step->uid = getuid();
    step->cpus = g_get_num_processors();
    step->node = (char *)g_get_host_name();
    step->command = basename(run->command[0]);
    step->start_us = wall_us();
    run->start = monotonic_ns();
    run->roster = roster_create(1, run->words.detail);
    if (!run->roster || getrandom(&step->id, sizeof step->id, 0) < 0)
        return fail(error, "%m");
    run->store = store_create(run->db, STORE_LOCAL, error);
    return run->store && store_next_job_id(run->store, &step->job_id, error);
}

static bool store_run(struct run *run, struct error *error)
{
    const bool signalled = WIFSIGNALED(run->status);
    const struct local_job job = {
        .name = run->step.command,
        .user = g_get_user_name(),
        .state = signalled     ? "CANCELLED"
                 : run->status ? "FAILED"
                               : "COMPLETED",
        .exit_code = signalled ? 0 : WEXITSTATUS(run->status),
        .exit_signal = signalled ? WTERMSIG(run->status) : 0,
    };
    ProtobufCBinaryData packed = {0};

    run->step.end_us = run->step.start_us + (monotonic_ns() - run->start) / NS_PER_US;
    const bool ok = compose_record(&run->step, run->roster, &packed, error) &&
                    store_add_local(run->store, &job, packed.data, packed.len, error);
    free(packed.data);
    return ok;
}

static bool summarize(const struct run *run, struct error *error)
{
    g_autofree char *id = g_strdup_printf("%u", run->step.job_id);
    struct show show;

    show_init(&show);
    show.db = run->db;
    const bool ok = jobid_parse_list(id, show.selectors, error) &&
                    diagnose(&(struct diagnosis){.summary = true}, &show, stderr, error);
    show_clear(&show);
    return ok;
}

static int exit_as(int status)
{
    sigset_t only;

    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* Our core must not replace the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

static int complain(const struct error *error, int status)
{
    fprintf(stderr, "mpiacct-run: %s\n", error->text);
    return status;
}

static int not_started(const struct error *error)
{
    return complain(error, errno == ENOENT ? EXIT_NOT_FOUND
                           : errno         ? EXIT_CANNOT_RUN
                                           : EXIT_OUR_FAULT);
}

static int record(struct run *run)
{
    struct error error;

    if (!prepare(run, &error))
        return complain(&error, EXIT_OUR_FAULT);
    if (!supervise(run->command, run->word_list, run->roster, &run->status, &error))
        return not_started(&error);
    signal(SIGPIPE, SIG_IGN); /* a closed stderr must not change the status */
    if (!store_run(run, &error) || (!run->words.quiet && !summarize(run, &error)))
        complain(&error, 0);
    return exit_as(run->status);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct run run = {.db = source_default_path()};
    struct error error;

    if (!parse(argv, &run, &error))
        return complain(&error, EXIT_OUR_FAULT);
    if (run.words.off) {
        execvp(run.command[0], run.command);
        error_set(&error, "cannot run %s: %m", run.command[0]);
        return not_started(&error);
    }
    const int status = record(&run);
    store_destroy(run.store);
    roster_destroy(run.roster);
    return status;
}
