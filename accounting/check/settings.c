/* mpiacct.conf, and the Slurm of this host. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"
#include "common/keyfile.h"
#include "common/text.h"

static void check_excluded_users(const struct config *config)
{
    char user[LOGIN_NAME_MAX];

    for (const char *users = config->exclude_users; text_next_item(&users, user, sizeof user);) {
        if (!getpwnam(user)) {
            report(WARNED, "ExcludeUsers has \"%s\", who is no user here", user);
            report_fix("write login names in %s", config->path);
        }
    }
}

void check_settings(struct host *host)
{
    const struct config *const config = &host->config;
    struct error error;

    if (!config_load(&host->config, NULL, &error)) {
        report(FAILED, "%s", error.text);
        report_fix("correct that file, by mpiacct.conf(5), and let all users read it");
    } else if (access(config->path, F_OK) != 0) {
        report(PASSED, "there is no %s, so the defaults hold", config->path);
    } else if (probe_public(config->path)) {
        report(PASSED, "%s", config->path);
    }
    check_excluded_users(config);
}

struct slurm_conf {
    char *plugstack;
    GString *partitions;
};

static bool visit(void *context, const char *key, const char *value, struct error *error)
{
    struct slurm_conf *const conf = context;

    (void)error;
    if (g_ascii_strcasecmp(key, "PartitionName") == 0) {
        g_string_append_printf(conf->partitions, "%s,", value);
    } else if (g_ascii_strcasecmp(key, "PlugStackConfig") == 0) {
        g_free(conf->plugstack);
        conf->plugstack = g_strdup(value);
    }
    return true;
}

static void read_slurm_conf(struct host *host)
{
    const struct config *const config = &host->config;
    g_autofree char *directory = g_path_get_dirname(config->slurm_conf);
    g_autoptr(GString) partitions = g_string_new(NULL);
    struct slurm_conf conf = {g_build_filename(directory, "plugstack.conf", NULL), partitions};
    struct error ignored; /* a fault in slurm.conf is Slurm's to report */
    char name[NAME_MAX];

    keyfile_read(config->slurm_conf, visit, &conf, &ignored);
    host->plugstack = conf.plugstack;
    for (const char *names = config->partitions; text_next_item(&names, name, sizeof name);) {
        if (!text_list_has(partitions->str, name)) {
            report(WARNED, "Partitions has \"%s\", which %s lacks", name, config->slurm_conf);
            report_fix("write the names that sinfo shows in %s", config->path);
        }
    }
}

void check_slurm(struct host *host)
{
    struct config *const config = &host->config;
    const bool needed = !config->collector_hosts;
    struct error error;

    config_add_slurm(config);
    if (access(config->slurm_conf, R_OK) != 0) {
        report(needed ? FAILED : WARNED, "cannot read %s: %s", config->slurm_conf,
               g_strerror(errno));
        report_fix("set SLURM_CONF, or on a host without slurm.conf set CollectorHost in %s",
                   config->path);
        return;
    }
    read_slurm_conf(host);

    g_autofree char *slurmd = PROBE_RUN(&error, "scontrol", "show", "slurmd");
    g_autofree char *banner = PROBE_RUN(&error, "scontrol", "--version");
    if (!banner || !strrchr(banner, ' ')) {
        report(WARNED, "cannot ask Slurm: %s", error.text);
        report_fix("put scontrol, sacctmgr and srun on PATH");
        return;
    }
    host->slurm_version = g_strdup(strrchr(banner, ' ') + 1);
    host->slurmd_version = probe_value(slurmd, "Version");
    report(PASSED, "%s, and %s slurmd runs here", host->slurm_version,
           host->slurmd_version ? "a" : "no");
}
