/* What the collector needs to talk to slurmdbd. */
#include <slurm/slurm_version.h>
#include <string.h>
#include <unistd.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"

#define HELPER PKGLIBEXECDIR "/mpiacct-slurm"

/* Run by hand, it only says what it is, but the loader must have found its libslurm by then. */
static void check_helper(const struct host *host)
{
    struct error complaint;

    g_free(PROBE_RUN(&complaint, HELPER));
    if (g_str_has_prefix(complaint.text, "mpiacct-slurm is a part of")) {
        probe_release(HELPER, SLURM_VERSION_NUMBER, "this host's scontrol", host->slurm_version);
    } else {
        report(FAILED, "%s", complaint.text);
        report_fix("build mpiacct against this Slurm, install it, and restart mpiacctd");
    }
}

static void check_level(const struct config *config, const char *user)
{
    const enum finding lack = config->summary_field == SUMMARY_NONE ? WARNED : FAILED;
    struct error error;
    g_autofree char *level = PROBE_RUN(&error, "sacctmgr", "--noheader", "--parsable2", "show",
                                       "user", user, "format=AdminLevel");

    if (!level) {
        report(FAILED, "%s", error.text);
        report_fix("start slurmdbd; the collector records meanwhile, and catches up");
    } else if (strcmp(level, "Operator") == 0 || strcmp(level, "Administrator") == 0) {
        report(PASSED, "%s has AdminLevel=%s", user, level);
    } else if (*level) {
        report(lack, "%s has AdminLevel=%s, so it cannot write summaries or see private jobs", user,
               level);
        report_fix("sacctmgr modify user %s set adminlevel=Operator", user);
    } else if (!config_is_slurm_admin(config, geteuid())) {
        report(SKIPPED, "does not show the user %s to you; run this as root", user);
    } else {
        report(lack, "has no user %s, so the collector cannot write summaries or see private jobs",
               user);
        report_fix("sacctmgr add user %s account=root adminlevel=Operator", user);
    }
}

/* On another host, the collector's uid may have no name, or another's. */
void check_slurmdbd(struct host *host)
{
    const struct config *const config = &host->config;
    const struct passwd *const user = probe_collector_user(config);

    if (!host->slurm_version) {
        report(SKIPPED, "needs Slurm's commands");
        return;
    }
    if (!config->uses_slurmdbd) {
        report(SKIPPED, "slurm.conf names none, so jobs get no account, state or summary");
        return;
    }
    if (host->is_collector)
        check_helper(host);
    if (!user || (!host->is_collector && strcmp(user->pw_name, config->collector_user) != 0))
        report(SKIPPED, "needs the name of CollectorUser, which the collector's host has");
    else if (config_is_slurm_admin(config, user->pw_uid))
        report(PASSED, "%s has all rights", user->pw_name);
    else
        check_level(config, user->pw_name);
}
