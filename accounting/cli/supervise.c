#include "accounting/cli/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accounting/node/gather.h"
#include "accounting/node/preload.h"
#include "accounting/node/usage.h"
#include "common/notice.h"
#include "common/program.h"

struct supervisor {
    struct gather *gather;
    sigset_t signals;
    sigset_t original_mask;
    int signal_fd;
    pid_t child;
    pid_t witness;
    int witnessed;
};

/* A path within the installation that we are part of, even if that was staged. */
static char *installed(const char *path)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(self ? self : "");
    const size_t root =
        g_str_has_suffix(directory, BINDIR) ? strlen(directory) - strlen(BINDIR) : 0;

    return g_strdup_printf("%.*s%s", (int)root, directory, path);
}

static const char *get_variable(void *context, const char *name)
{
    (void)context;
    return getenv(name);
}

static void set_variable(void *context, const char *name, const char *value)
{
    (void)context;
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static bool set_environment(const char *socket_dir, const char *socket_path, const char *words,
                            struct error *error)
{
    g_autofree char *file = installed(SHIM_PATH);
    g_autofree char *shim = installed(SHIM_PRELOAD);
    g_autofree char *library_dir = installed(PKGLIBDIR);

    if (access(file, R_OK) != 0)
        return fail(error, "cannot read %s: %m; is mpiacct installed?", file);
    if (strpbrk(file, ": "))
        return fail(error, "the loader cannot preload %s: its path has a space or colon", file);
    preload_set(&(struct environment){get_variable, set_variable, NULL},
                &(struct preload){shim, library_dir, socket_dir}, true);
    setenv(RUN_SOCKET_VARIABLE, socket_path, 1);
    if (words)
        setenv(WORDS_VARIABLE, words, 1);
    return true;
}

static bool catch_signals(struct supervisor *supervisor, struct error *error)
{
    static const int caught[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    sigemptyset(&supervisor->signals);
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        sigaddset(&supervisor->signals, caught[i]);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status to wait for */
    sigprocmask(SIG_BLOCK, &supervisor->signals, &supervisor->original_mask);
    supervisor->signal_fd = signalfd(-1, &supervisor->signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return supervisor->signal_fd >= 0 || fail(error, "cannot catch signals: %m");
}

/* The shim does this for the programs that the command starts. */
static void note_obstacle(const char *command, const char *socket_path)
{
    struct notice notice = {0};
    const char *const obstacle = program_task_obstacle(command, getenv("PATH"));

    if (!obstacle)
        return;
    g_strlcpy(notice.note, obstacle, sizeof notice.note);
    notice_send(socket_path, &notice, -1);
}

/* Returns an errno value, or 0. */
static int spawn(struct supervisor *supervisor, char **command)
{
    posix_spawnattr_t attributes;

    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &supervisor->original_mask);
    int problem = posix_spawnp(&supervisor->child, command[0], NULL, &attributes, command, environ);
    if (problem == ENOEXEC) {
        /* A script with no #! line, which the shell knows to run itself. */
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add_many(builder, "sh", "-c", "exec \"$@\"", "sh", NULL);
        g_strv_builder_addv(builder, (const char **)command);
        g_auto(GStrv) through_shell = g_strv_builder_end(builder);
        problem =
            posix_spawn(&supervisor->child, "/bin/sh", NULL, &attributes, through_shell, environ);
    }
    posix_spawnattr_destroy(&attributes);
    return problem;
}

/* A signal to the whole process group, as from the terminal, has reached the command too, and
 * mpirun takes a second one amiss. This child tells us of those, since it gets them as well. */
static void start_witness(struct supervisor *supervisor)
{
    int ends[2];
    int number;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    supervisor->witness = fork();
    if (supervisor->witness == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (sigwait(&supervisor->signals, &number) == 0 &&
               write(ends[1], &number, sizeof number) > 0)
            continue;
        _exit(0);
    }
    close(ends[1]);
    supervisor->witnessed = ends[0];
}

static void stop_witness(const struct supervisor *supervisor)
{
    if (supervisor->witness > 0) {
        kill(supervisor->witness, SIGKILL);
        waitpid(supervisor->witness, NULL, 0);
    }
    if (supervisor->witnessed >= 0)
        close(supervisor->witnessed);
}

static bool was_witnessed(const struct supervisor *supervisor, int number)
{
    enum { PATIENCE_MS = 200 };
    struct pollfd report = {.fd = supervisor->witnessed, .events = POLLIN};
    int seen = 0;

    while (seen != number && poll(&report, 1, PATIENCE_MS) > 0 &&
           read(report.fd, &seen, sizeof seen) == sizeof seen)
        continue;
    return seen == number;
}

static void pass_on_signals(const struct supervisor *supervisor)
{
    struct signalfd_siginfo info;

    while (read(supervisor->signal_fd, &info, sizeof info) == sizeof info)
        if (info.ssi_signo != SIGCHLD && !was_witnessed(supervisor, (int)info.ssi_signo))
            kill(supervisor->child, (int)info.ssi_signo);
}

static int wait_for_command(const struct supervisor *supervisor)
{
    struct pollfd watched[] = {{.fd = gather_fd(supervisor->gather), .events = POLLIN},
                               {.fd = supervisor->signal_fd, .events = POLLIN}};
    struct rusage usage;
    int status;

    gather_task_started(supervisor->gather, 0, 0, supervisor->child);
    while (wait4(supervisor->child, &status, WNOHANG, &usage) != supervisor->child) {
        poll(watched, G_N_ELEMENTS(watched), -1);
        gather_serve(supervisor->gather);
        pass_on_signals(supervisor);
    }
    const struct metrics metrics = usage_between(&(struct rusage){0}, &usage);
    gather_task_ended(supervisor->gather, 0, &metrics, NULL, 0);
    gather_sweep(supervisor->gather);
    gather_read_network(supervisor->gather, true);
    return status;
}

bool supervise(char **command, const char *words, struct roster *roster, int *status,
               struct error *error)
{
    enum { LONGEST_TMPDIR = 64 }; /* a socket's path is short */
    const char *const temporary = g_get_tmp_dir();
    g_autofree char *directory = g_build_filename(
        strlen(temporary) <= LONGEST_TMPDIR ? temporary : "/tmp", "mpiacct-XXXXXX", NULL);
    struct supervisor supervisor = {.signal_fd = -1, .witnessed = -1};
    int problem = 0;

    bool ok = g_mkdtemp(directory) || fail(error, "cannot make %s: %m; check TMPDIR", directory);
    g_autofree char *socket_path = g_build_filename(directory, "socket", NULL);
    ok = ok && (supervisor.gather = gather_create(roster, error)) &&
         gather_listen(supervisor.gather, socket_path, getuid(), error) &&
         set_environment(directory, socket_path, words, error) && catch_signals(&supervisor, error);
    if (ok) {
        note_obstacle(command[0], socket_path);
        start_witness(&supervisor);
        gather_start_network(supervisor.gather, (struct board){.fd = -1});
    }
    if (ok && (problem = spawn(&supervisor, command)) != 0)
        ok = fail(error, "cannot run %s: %s", command[0], strerror(problem));
    if (ok)
        *status = wait_for_command(&supervisor);

    stop_witness(&supervisor);
    gather_destroy(supervisor.gather);
    rmdir(directory);
    if (supervisor.signal_fd >= 0)
        close(supervisor.signal_fd);
    errno = problem;
    return ok;
}
