/* mpiacct-admin backup: the store as it is at one moment, in a new SQLite file. */
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "accounting/cli/tasks.h"
#include "accounting/store/copy.h"
#include "common/text.h"

static bool fill(struct store *from, const char *path, struct copy_result *result,
                 struct error *error)
{
    struct store *const to = store_create(path, STORE_LOCAL, error);
    const bool ok = to && store_copy(from, to, NULL, result, error);

    store_destroy(to);
    return ok;
}

/* A file may have appeared there meanwhile. NFS has no RENAME_NOREPLACE, and FAT no links. */
static bool claim(const char *path)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return fd >= 0 && close(fd) == 0;
}

static bool publish(const char *partial, const char *path, struct error *error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    const int fd = open(directory, O_RDONLY | O_CLOEXEC);
    const bool ok = (fd >= 0 && claim(path) && rename(partial, path) == 0 && fsync(fd) == 0) ||
                    fail(error, "cannot name the backup %s: %m", path);

    if (fd >= 0)
        close(fd);
    return ok;
}

bool task_backup(struct config *config, const char *path, struct error *error)
{
    g_autofree char *partial = g_strconcat(path, ".partial-XXXXXX", NULL);
    struct copy_result result;

    if (access(path, F_OK) == 0)
        return fail(error, "%s exists; name a new file", path);
    const int fd = g_mkstemp(partial);
    if (fd < 0)
        return fail(error, "cannot create %s: %m", path);
    close(fd);
    struct store *const from = store_create(config->storage, STORE_READ, error);
    const bool ok = from && fill(from, partial, &result, error) && publish(partial, path, error);
    store_destroy(from);
    if (ok)
        printf("%s holds %" PRIu64 " job%s; %" PRIu64 " rows copied and checked\n", path,
               result.jobs, text_plural(result.jobs), result.rows);
    else
        unlink(partial);
    return ok;
}
