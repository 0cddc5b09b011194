#include "accounting/node/rundir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "common/directory.h"

/* While it is being bound, a new socket refuses too. */
enum { SETTLED_S = 2 };

bool rundir_prepare(struct config *config, struct error *error)
{
    /* Users may reach their own sockets, but not list the others. */
    if (mkdir(config->run_dir, 0711) == 0)
        chmod(config->run_dir, 0711);
    else if (errno != EEXIST)
        return true; /* whatever needs it will say so */
    if (directory_is_safe(config->run_dir))
        return true;
    error_set(error, "RunDir %s must belong to root, and be writable by nobody else",
              config->run_dir);
    free(config->run_dir);
    config->run_dir = strdup("/dev/null");
    return false;
}

static bool is_stale(const struct sockaddr_un *address)
{
    struct stat status;

    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode) ||
        time(NULL) - status.st_ctime < SETTLED_S)
        return false;
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    const bool refused = connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
                         errno == ECONNREFUSED;
    close(fd);
    return refused;
}

void rundir_sweep(const struct config *config)
{
    DIR *const directory = opendir(config->run_dir);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (fnmatch("[0-9]*.*", entry->d_name, 0) == 0 &&
            snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", config->run_dir,
                     entry->d_name) < (int)sizeof address.sun_path &&
            is_stale(&address))
            unlink(address.sun_path);
    closedir(directory);
}

static const char *losses_path(const struct config *config, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" RUNDIR_LOSSES, config->run_dir);
    return path;
}

/* Appending needs no lock. */
void rundir_count_loss(const struct config *config)
{
    char path[PATH_MAX];
    const int fd = open(losses_path(config, path),
                        O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);

    if (fd < 0)
        return;
    dprintf(fd, "\n");
    close(fd);
}

uint64_t rundir_losses(const struct config *config)
{
    char path[PATH_MAX];
    struct stat status;

    return lstat(losses_path(config, path), &status) == 0 ? (uint64_t)status.st_size : 0;
}
