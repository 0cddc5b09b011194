/* The mpiacct command makes the line: a child can be given up on, whatever it waits for. */
#include "spank/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accounting/wire/silence.h"
#include "common/clock.h"
#include "common/text.h"
#include "spank/job.h"
#include "spank/option.h"

/* What the nodes leave of the 2 s that a step may be held up. */
#define PATIENCE_NS (600 * NS_PER_MS)

/* mpirun starts these with an srun of its own, whose output is not for the user. */
#define LAUNCHERS "orted,prted,hydra_pmi_proxy,hydra_bstrap_proxy,pmi_proxy"

static struct {
    pid_t srun; /* 0 if no line is wanted; srun's own children exit through here too */
    struct config config;
    char steps[PIPE_BUF];
    char conf[PATH_MAX + sizeof "MPIACCT_CONF="];
} summary;

static bool is_wanted(spank_t spank, const char *conf)
{
    const struct config config = {.measure = MEASURE_REQUESTED};
    const struct choice asked = option_choose(spank, &config);
    struct error ignored;

    if (!asked.measure || asked.words.quiet || text_list_has(LAUNCHERS, job_command(spank)))
        return false;
    config_clear(&summary.config);
    config_load(&summary.config, conf, &ignored);
    return summary.config.run_dir && option_choose(spank, &summary.config).measure;
}

static uint32_t number_in(const char *variable, uint32_t fallback)
{
    const char *const text = getenv(variable);
    uint64_t number;

    return text && text_to_number(text, UINT32_MAX, &number) ? (uint32_t)number : fallback;
}

/* sbatch and salloc name it in the first way, and an srun that has made the allocation in the
 * second. */
static uint32_t job_of_component(uint32_t group, uint32_t fallback)
{
    char given[64];
    char made[64];

    snprintf(given, sizeof given, "SLURM_JOB_ID_HET_GROUP_%" PRIu32, group);
    snprintf(made, sizeof made, "SLURM_JOB_ID_PACK_GROUP_%" PRIu32, group);
    return number_in(given, number_in(made, fallback));
}

/* srun calls us for whichever component of a heterogeneous step comes first, and the others share
 * its step's number. */
static void name_steps(uint32_t job_id, uint32_t step_id)
{
    const uint32_t size = number_in("SLURM_HET_SIZE", 1);
    size_t used = (size_t)snprintf(summary.steps, sizeof summary.steps, "%" PRIu32 ".%" PRIu32,
                                   job_id, step_id);

    for (uint32_t group = 0; group < size && used < sizeof summary.steps; group++) {
        const uint32_t other = job_of_component(group, job_id);
        if (other != job_id)
            used += (size_t)snprintf(summary.steps + used, sizeof summary.steps - used,
                                     ",%" PRIu32 ".%" PRIu32, other, step_id);
    }
}

void summary_prepare(spank_t spank, const char *conf)
{
    uint32_t job_id = 0;
    uint32_t step_id = 0;

    spank_get_item(spank, S_JOB_ID, &job_id);
    spank_get_item(spank, S_JOB_STEPID, &step_id);
    if (step_id >= STEP_INTERACTIVE || !is_wanted(spank, conf))
        return;
    summary.srun = getpid();
    name_steps(job_id, step_id);
    if (conf)
        snprintf(summary.conf, sizeof summary.conf, "MPIACCT_CONF=%s", conf);
}

/* Only what finds the collector: a job's MPIACCT_DB, preloads and library path are not for us. */
static void choose_environment(char *chosen[3])
{
    size_t count = 0;

    for (char **entry = environ; entry && *entry && count < 2; entry++)
        if (strncmp(*entry, "SLURM_CONF=", strlen("SLURM_CONF=")) == 0 ||
            (!*summary.conf && strncmp(*entry, "MPIACCT_CONF=", strlen("MPIACCT_CONF=")) == 0))
            chosen[count++] = *entry;
    if (*summary.conf)
        chosen[count] = summary.conf;
}

/* Returns the child, or 0. */
static pid_t start_command(int output)
{
    static char command[] = BINDIR "/mpiacct";
    char *const argv[] = {command, "--summary", "--one-step", "--jobs", summary.steps, NULL};
    char *environment[4] = {0};
    posix_spawn_file_actions_t actions;
    pid_t child;

    if (posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    choose_environment(environment);
    const bool started =
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn(&child, command, &actions, NULL, argv, environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started ? child : 0;
}

static bool is_ready(int fd, short events, uint64_t deadline)
{
    struct pollfd wanted = {.fd = fd, .events = events};
    int ready;

    do
        ready = poll(&wanted, 1, (int)(elapsed(monotonic_ns(), deadline) / NS_PER_MS));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

/* The command writes all at once, and a pipe keeps that much together. */
static void relay(int input, uint64_t deadline)
{
    char line[PIPE_BUF];
    sigset_t broken_pipe;
    const ssize_t size = read(input, line, sizeof line);

    /* A reader that has left must not change srun's status. */
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    if (size > 0 && line[size - 1] == '\n' && is_ready(STDERR_FILENO, POLLOUT, deadline))
        fwrite(line, 1, (size_t)size, stderr);
}

void summary_print(void)
{
    const uint64_t deadline = monotonic_ns() + PATIENCE_NS;
    int ends[2];

    if (summary.srun != getpid() || silence_is_noted(&summary.config, SILENCE_OF_ALL) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return;
    summary.srun = 0;
    const pid_t child = start_command(ends[1]);
    close(ends[1]);
    if (child) {
        if (is_ready(ends[0], POLLIN, deadline))
            relay(ends[0], deadline);
        else
            silence_note(&summary.config, SILENCE_OF_ALL);
        if (waitpid(child, NULL, WNOHANG) == 0)
            kill(child, SIGKILL);
    }
    close(ends[0]);
}
