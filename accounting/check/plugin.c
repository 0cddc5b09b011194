/* Whether this host's Slurm can load the plugin. */
#include <dlfcn.h>
#include <string.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"

/* Slurm looks for a relative path in each directory of PluginDir. */
static char *find_plugin(const char *name)
{
    struct error error;

    if (g_path_is_absolute(name))
        return g_strdup(name);
    g_autofree char *settings = PROBE_RUN(&error, "scontrol", "show", "config");
    g_autofree char *list = probe_value(settings, "PluginDir");
    g_auto(GStrv) directories = g_strsplit(list ? list : "", ":", 0);
    for (char **directory = directories; *directory; directory++) {
        char *const path = g_build_filename(*directory, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return path;
        g_free(path);
    }
    report(FAILED, "cannot find %s in PluginDir: %s", name, list ? list : error.text);
    report_fix("write the plugin's full path in plugstack.conf");
    return NULL;
}

static bool fits_slurm(const struct host *host, const char *path)
{
    void *const plugin = dlopen(path, RTLD_LAZY);
    const unsigned *const number = plugin ? dlsym(plugin, "plugin_version") : NULL;

    if (!number) {
        report(FAILED, "cannot load %s: %s", path, dlerror());
        report_fix("install mpiacct on this host again, with the libraries that it needs");
        return false;
    }
    return (!host->slurmd_version ||
            probe_release(path, *number, "the running slurmd", host->slurmd_version)) &&
           probe_release(path, *number, "this host's srun", host->slurm_version);
}

void check_plugin(struct host *host)
{
    struct error error;

    if (!host->plugin || !host->slurm_version) {
        report(SKIPPED, "needs %s", host->plugin ? "Slurm's commands" : "its line in plugstack");
        return;
    }
    g_autofree char *path = find_plugin(host->plugin);
    if (!path || !probe_public(path) || !fits_slurm(host, path))
        return;
    g_autofree char *help = PROBE_RUN(&error, "srun", "--help");
    if (help && strstr(help, "--mpi-volume")) {
        report(PASSED, "fits Slurm %s, and srun takes --mpi-volume", host->slurm_version);
    } else {
        report(FAILED, "srun does not take --mpi-volume: %s", error.text);
        report_fix("correct the line of plugstack.conf that srun --help complains of");
    }
}
