/* A compute node's SpoolDir and RunDir. */
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"
#include "accounting/node/rundir.h"
#include "accounting/node/spool.h"
#include "common/directory.h"

/* The plugin makes the directory, but not its parent. */
static bool check_directory(const char *key, const char *path, mode_t mode)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat status;
    struct statvfs disk;
    const bool exists = stat(path, &status) == 0;

    if (!exists && errno == EACCES) {
        report(SKIPPED, "only root can look at %s %s", key, path);
    } else if ((!exists && errno != ENOENT) || statvfs(exists ? path : parent, &disk) != 0) {
        report(FAILED, "the plugin cannot make %s %s: %s", key, path, g_strerror(errno));
        report_fix("install -d -m %o %s", mode, path);
    } else if (exists && !S_ISDIR(status.st_mode)) {
        report(FAILED, "%s %s is no directory", key, path);
        report_fix("move it away, or correct %s", key);
    } else if (exists && (status.st_uid != 0 || !directory_is_safe(path) ||
                          (status.st_mode & mode) != mode)) {
        report(FAILED, "%s %s has owner %u and mode %o", key, path, (unsigned)status.st_uid,
               status.st_mode & ALLPERMS);
        g_autofree char *own = probe_own_directory(path);
        report_fix("have %s=%s, after: install -d -o root -m %o %s", key, own, mode, own);
    } else if ((disk.f_flag & ST_RDONLY) || (disk.f_blocks > 0 && disk.f_bfree == 0)) {
        report(FAILED, "%s %s is on a %s file system", key, path,
               disk.f_flag & ST_RDONLY ? "read-only" : "full");
        report_fix("make room there, or move %s to another local disk", key);
    } else {
        return true;
    }
    return false;
}

static void check_backlog(const struct config *config)
{
    struct spool_state state;
    struct error error;

    if (!spool_inspect(config, &state, &error)) {
        report(FAILED, "%s", error.text);
        report_fix("correct SpoolDir in %s", config->path);
        return;
    }
    if (state.waiting == 0) {
        report(PASSED, "no record waits in %s", config->spool_dir);
    } else {
        report(WARNED, "records that wait in %s: %u, the oldest for %ld s", config->spool_dir,
               state.waiting, (long)(time(NULL) - state.oldest));
        report_fix("mpiacct-admin flush; systemctl enable --now mpiacct-flush.timer");
    }
    if (state.set_aside > 0) {
        report(WARNED, "corrupt records set aside: %u", state.set_aside);
        report_fix("test the disk, then: rm %s/*.bad", config->spool_dir);
    }
    if (state.dropped > 0) {
        report(FAILED, "records lost for want of room: %" PRIu64, state.dropped);
        report_fix("make room or raise MaxSpoolSize, then: rm %s/" RUNDIR_LOSSES, config->run_dir);
    }
}

void check_spool(struct host *host)
{
    const struct config *const config = &host->config;

    if (!host->slurmd_version && access(config->spool_dir, F_OK) != 0) {
        report(SKIPPED, "no slurmd runs here");
        return;
    }
    check_directory("RunDir", config->run_dir, 0711);
    if (!check_directory("SpoolDir", config->spool_dir, 0700))
        return;
    if (geteuid() == 0)
        check_backlog(config);
    else
        report(SKIPPED, "only root can look into %s", config->spool_dir);
}
