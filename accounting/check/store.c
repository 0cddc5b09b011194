/* The store, as CollectorUser finds it. */
#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"
#include "accounting/store/store.h"

static bool may(int access, const char *path)
{
    return faccessat(AT_FDCWD, path, access, AT_EACCESS) == 0;
}

/* Returns whether there is a file to open. */
static bool check_file(const char *path, const char *user)
{
    g_autofree char *directory = g_path_get_dirname(path);
    struct stat status;

    if (!may(W_OK | X_OK, directory)) {
        report(FAILED, "%s cannot write to %s: %s", user, directory, g_strerror(errno));
        g_autofree char *own = probe_own_directory(directory);
        report_fix("keep Storage in %s, after: install -d -m 700 -o %s %s", own, user, own);
        return false;
    }
    if (stat(path, &status) != 0) {
        report(PASSED, "mpiacctd can create %s", path);
        return false;
    }
    if (!may(R_OK | W_OK, path)) {
        report(FAILED, "%s cannot write to %s: %s", user, path, g_strerror(errno));
        report_fix("chown %s %s*; chmod 600 %s*", user, path, path);
        return false;
    }
    if (status.st_mode & S_IRWXO) {
        report(FAILED, "%s is open to all users", path);
        report_fix("chmod 600 %s*", path);
    }
    return true;
}

static void open_store(const struct config *config)
{
    struct error error;
    struct store *const store = store_create(config->storage, STORE_READ, &error);

    if (store && !store_has_room(store, (uint64_t)config->min_free_space << 20)) {
        report(FAILED, "its disk has under %u MiB free, so the collector takes no records",
               config->min_free_space);
        report_fix("make room, set PurgeRanksAfter, or lower MinFreeSpace in %s", config->path);
    } else if (store) {
        report(PASSED, "%s", config->storage);
    } else {
        report(FAILED, "%s", error.text);
        report_fix("start mpiacctd if it is new or upgraded; else correct Storage in %s, or %s",
                   config->path,
                   config_is_mariadb(config->storage)
                       ? "StoragePassFile, or the database's server or grants"
                       : "restore a backup");
    }
    store_destroy(store);
}

static void check_as(const struct config *config, const struct passwd *user)
{
    g_autofree char *name = g_strdup(user->pw_name);
    const uid_t own_uid = geteuid();
    const gid_t own_gid = getegid();
    const uid_t uid = user->pw_uid;
    const gid_t gid = user->pw_gid;

    if (own_uid != uid && (initgroups(name, gid) != 0 || setegid(gid) != 0 || seteuid(uid) != 0))
        report(SKIPPED, "only root and %s can test it", name);
    else if (config_is_mariadb(config->storage) || check_file(config->storage, name))
        open_store(config);
    if (seteuid(own_uid) != 0 || setegid(own_gid) != 0)
        g_error("cannot become uid %u again", (unsigned)own_uid);
}

void check_store(struct host *host)
{
    const struct config *const config = &host->config;
    const struct passwd *const user = probe_collector_user(config);

    if (!host->is_collector) {
        report(SKIPPED, "this is not the collector's host");
    } else if (!user) {
        report(FAILED, "CollectorUser %s is no user here", config->collector_user);
        report_fix("useradd --system mpiacct, or correct CollectorUser in %s", config->path);
    } else {
        check_as(config, user);
    }
}
