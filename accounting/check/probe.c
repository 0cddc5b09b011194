#include "accounting/check/probe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "accounting/check/report.h"
#include "common/capture.h"

/* Slurm's commands give up on a controller after 10 s. */
#define PATIENCE_S "15"
enum { TIMED_OUT = 124 };

char *probe_run(const char *const *command, struct error *complaint)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *output = NULL;

    g_strv_builder_add(builder, "timeout");
    g_strv_builder_add(builder, PATIENCE_S);
    for (const char *const *word = command; *word; word++)
        g_strv_builder_add(builder, *word);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    const int status = capture((const char *const *)words, &output, complaint);
    if (status == TIMED_OUT)
        error_set(complaint, "%s gives no answer in " PATIENCE_S " s", command[0]);
    else if (status != 0 && !*complaint->text)
        error_set(complaint, "%s fails", command[0]);
    return status == 0 ? g_strdup(g_strstrip(output)) : NULL;
}

char *probe_value(const char *text, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^%s *= (.*)$", key);
    g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return text && g_regex_match(line, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool probe_public(const char *path)
{
    g_autofree char *part = realpath(path, NULL);
    struct stat status;

    if (!part) {
        report(FAILED, "cannot find %s: %s", path, g_strerror(errno));
        report_fix("install mpiacct on this host, where all users can read it");
        return false;
    }
    for (mode_t needed = S_IROTH; *part; needed = S_IXOTH, *strrchr(part, '/') = '\0') {
        if (stat(part, &status) == 0 && !(status.st_mode & needed)) {
            report(FAILED, "users cannot read %s", path);
            report_fix("chmod o+%c %s", needed == S_IROTH ? 'r' : 'x', part);
            return false;
        }
    }
    return true;
}

bool probe_release(const char *what, uint32_t number, const char *slurm, const char *version)
{
    g_autofree char *release = g_strdup_printf("%u.%02u", number >> 16, number >> 8 & 0xff);

    if (g_str_has_prefix(version, release))
        return true;
    report(FAILED, "%s is built for Slurm %s, but %s is %s", what, release, slurm, version);
    report_fix("build mpiacct anew against this Slurm and install it; after an upgrade of Slurm, "
               "also restart its daemons");
    return false;
}

char *probe_own_directory(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const bool shared = g_file_test(path, G_FILE_TEST_EXISTS) && !strstr(name, "mpiacct");

    return g_build_filename(path, shared ? "mpiacct" : NULL, NULL);
}

const struct passwd *probe_collector_user(const struct config *config)
{
    uid_t uid;

    return config_find_user(config->collector_user, &uid) ? getpwuid(uid) : NULL;
}
