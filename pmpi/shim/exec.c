/* Says why a program that a script or mpirun starts will not be counted, since it cannot say so
 * itself, and keeps our option in its ASAN_OPTIONS. Shells, launchers and wrappers such as env all
 * go through one of these functions. They may be called in the child of vfork. */
#include <fnmatch.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/program.h"
#include "pmpi/courier.h"
#include "pmpi/shim/asan.h"
#include "pmpi/shim/environment.h"
#include "pmpi/shim/scope.h"

#define EXPORTED __attribute__((visibility("default")))

/* The system's own commands are most of what a script runs, and no one's MPI program. Valgrind's
 * tools are static, but load the program, and us. */
static bool is_system_command(const char *path)
{
    if (strncmp(path, "/usr/", 5) == 0)
        path += 4;
    return strncmp(path, "/bin/", 5) == 0 || strncmp(path, "/sbin/", 6) == 0 ||
           fnmatch("*/valgrind/*-linux", path, 0) == 0;
}

static bool is_launcher(const char *name)
{
    return strncmp(name, "mpirun", 6) == 0 || strncmp(name, "mpiexec", 7) == 0;
}

/* Every launcher gives its ranks a PMI_RANK or a PMIX_RANK. */
static bool is_rank(char *const *environment)
{
    return environment_find(environment, "PMI_RANK=") ||
           environment_find(environment, "PMIX_RANK=");
}

/* A program may pass NULL, and get an error. */
static void examine(const char *volatile path, char *const *environment)
{
    const bool launcher = path && is_launcher(basename(path));

    if (!path || (!launcher && is_system_command(path)) || !courier_wanted())
        return;
    const bool rank = is_rank(environment);
    const char *obstacle = launcher ? NULL : program_obstacle(path, rank);
    if (!obstacle && (launcher || rank) && !environment_has_shim(environment))
        obstacle = "started without mpiacct: add to LD_PRELOAD, and do not replace it";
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

/* Declares `amended`. */
#define AMEND(environment)              \
    char *room[asan_room(environment)]; \
    char *const *const amended = asan_amend(environment, room, sizeof room / sizeof *room)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    find_next();
    examine(path, environment);
    AMEND(environment);
    return next.execve(path, arguments, amended);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    find_next();
    examine(path, environ);
    AMEND(environ);
    return amended == room ? next.execve(path, arguments, amended) : next.execv(path, arguments);
}

EXPORTED int execvp(const char *command, char *const arguments[])
{
    find_next();
    examine_command(command, environ);
    AMEND(environ);
    return amended == room ? execvpe(command, arguments, amended) : next.execvp(command, arguments);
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
        AMEND(environment);                                                                      \
        return next.name(child, path, actions, attributes, arguments, amended);                  \
    }

SPAWN(posix_spawn, examine)
SPAWN(posix_spawnp, examine_command)
