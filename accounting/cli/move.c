/* mpiacct-admin move: a SQLite file into the empty store that Storage names. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "accounting/cli/tasks.h"
#include "accounting/store/copy.h"
#include "common/text.h"
#include "common/user.h"

enum { PERCENT_PER_LINE = 5 };

/* A collector holds a lock on its store for as long as it runs, and what it stored from now on
 * would be left behind. */
static bool check_unused(const char *path, struct error *error)
{
    struct flock lock = {.l_type = F_WRLCK};
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return fail(error, "cannot open %s: %m", path);
    const bool used = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return !used || fail(error, "process %d is using %s; stop mpiacctd first", lock.l_pid, path);
}

/* A new file must be CollectorUser's. The old one is open by now, so it may be root's alone. */
static bool become_owner(const struct config *config, struct error *error)
{
    uid_t uid;

    if (config_is_mariadb(config->storage) || !config_find_user(config->collector_user, &uid) ||
        uid == geteuid() || user_become(uid))
        return true;
    return fail(error, "Storage is a file, which %s must own, and this cannot become that user: %m",
                config->collector_user);
}

static void tell(void *context, double done)
{
    int *const told = context;
    const int percent = (int)(100 * done);

    if (percent >= *told + PERCENT_PER_LINE) {
        fprintf(stderr, "%3d%% %s\n", percent, done <= 0.5 ? "copying" : "checking");
        *told = percent;
    }
}

bool task_move(struct config *config, const char *path, struct error *error)
{
    struct copy_result result;
    int told = 0;

    if (!check_unused(path, error))
        return false;
    struct store *const from = store_create(path, STORE_READ, error);
    const bool ready = from && become_owner(config, error);
    struct store *const to = ready ? store_create(config->storage, STORE_SERVE, error) : NULL;
    const bool ok =
        to && store_copy(from, to, &(struct copy_progress){tell, &told}, &result, error);
    store_destroy(from);
    store_destroy(to);
    if (ok)
        printf("%" PRIu64 " job%s %s; %" PRIu64 " rows checked\n", result.jobs,
               text_plural(result.jobs), result.was_there ? "already there" : "moved", result.rows);
    return ok;
}
