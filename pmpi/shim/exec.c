/* Says why a program that a script or mpirun starts will not be counted, since it cannot say so
 * itself. Shells, launchers and wrappers such as env all go through one of these functions. They
 * may be called in the child of vfork. */
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/program.h"
#include "pmpi/courier.h"
#include "pmpi/shim/scope.h"

#define EXPORTED __attribute__((visibility("default")))

/* The system's own commands are most of what a script runs, and no one's MPI program. */
static bool is_system_command(const char *path)
{
    if (strncmp(path, "/usr/", 5) == 0)
        path += 4;
    return strncmp(path, "/bin/", 5) == 0 || strncmp(path, "/sbin/", 6) == 0;
}

/* Every launcher gives its ranks a PMI_RANK or a PMIX_RANK. */
static bool is_rank(char *const *environment)
{
    for (; environment && *environment; environment++)
        if (strncmp(*environment, "PMI_RANK=", 9) == 0 ||
            strncmp(*environment, "PMIX_RANK=", 10) == 0)
            return true;
    return false;
}

/* A program may pass NULL, and get an error. */
static void examine(const char *volatile path, char *const *environment)
{
    if (!path || is_system_command(path) || !courier_wanted())
        return;
    const char *const obstacle = program_obstacle(path, is_rank(environment));
    if (obstacle)
        courier_note("%.48s is %s", basename(path), obstacle);
}

static void examine_command(const char *command, char *const *environment)
{
    char path[PATH_MAX];

    if (program_locate(command, getenv("PATH"), path))
        examine(path, environment);
}

static struct {
    __typeof__(posix_spawn) *posix_spawn;
    __typeof__(posix_spawnp) *posix_spawnp;
    __typeof__(execve) *execve;
    __typeof__(execv) *execv;
    __typeof__(execvp) *execvp;
} next;

/* Early, since a child may find the loader's lock taken for good. Another library's constructor
 * can be earlier still. */
__attribute__((constructor)) static void find_next(void)
{
    if (next.execvp)
        return;
    const struct library rest = scope_after_shim();
    next.posix_spawn = scope_next("posix_spawn");
    next.posix_spawnp = scope_next("posix_spawnp");
    next.execve = rest.find(&rest, "execve");
    next.execv = rest.find(&rest, "execv");
    next.execvp = rest.find(&rest, "execvp");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    find_next();
    examine(path, environment);
    return next.execve(path, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    find_next();
    examine(path, environ);
    return next.execv(path, arguments);
}

EXPORTED int execvp(const char *command, char *const arguments[])
{
    find_next();
    examine_command(command, environ);
    return next.execvp(command, arguments);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Only in today's version. A program that was linked to the older one, which also runs a script
 * with no #! line, keeps libc's own. */
#if defined(__x86_64__)
#define SPAWN_VERSION "GLIBC_2.15"
#else
#define SPAWN_VERSION "GLIBC_2.17"
#endif

#define SPAWN(name, examine)                                                                     \
    EXPORTED __typeof__(name) hidden_##name;                                                     \
    __asm__(".symver hidden_" #name ", " #name "@" SPAWN_VERSION);                               \
    int hidden_##name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions, \
                      const posix_spawnattr_t *attributes, char *const arguments[],              \
                      char *const environment[])                                                 \
    {                                                                                            \
        find_next();                                                                             \
        examine(path, environment);                                                              \
        return next.name(child, path, actions, attributes, arguments, environment);              \
    }

SPAWN(posix_spawn, examine)
SPAWN(posix_spawnp, examine_command)
