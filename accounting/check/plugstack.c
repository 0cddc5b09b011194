/* plugstack.conf, read as Slurm reads it. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"

#define PLUGIN_NAME "spank_mpiacct.so"
#define CONF_ARGUMENT "conf="
#define BLANKS " \t\n"

enum { MAX_DEPTH = 8 };

struct reader {
    struct host *host;
    char *found_at; /* FILE:LINE of the plugin */
    unsigned depth;
    bool too_deep;
};

struct line {
    const char *file;
    const char *place; /* FILE:LINE */
    const char *keyword;
    const char *path;
    char *arguments; /* for strtok_r */
};

static bool same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;

    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void check_plugin_conf(const struct host *host, const char *path)
{
    struct config config;
    struct error error;

    if (same_file(path, host->config.path))
        return;
    if (config_load(&config, path, &error)) {
        report(WARNED, "the plugin reads %s, but the commands and these tests read %s", path,
               host->config.path);
        report_fix("make one a link to the other, or set MPIACCT_CONF");
    } else {
        report(FAILED, "%s", error.text);
        report_fix("correct that file, or " CONF_ARGUMENT " in plugstack.conf");
    }
    config_clear(&config);
}

static void take_plugin(struct reader *reader, struct line *line)
{
    if (reader->found_at) {
        report(FAILED, "the plugin is in both %s and %s", reader->found_at, line->place);
        report_fix("remove one of those lines");
        return;
    }
    reader->found_at = g_strdup(line->place);
    reader->host->plugin = g_strdup(line->path);
    if (strcmp(line->keyword, "required") == 0) {
        report(WARNED, "%s says required, so no job could start after an upgrade of Slurm",
               line->place);
        report_fix("write optional");
    } else {
        report(PASSED, "%s loads %s", line->place, line->path);
    }
    for (const char *word; (word = strtok_r(NULL, BLANKS, &line->arguments));) {
        if (g_str_has_prefix(word, CONF_ARGUMENT)) {
            check_plugin_conf(reader->host, word + strlen(CONF_ARGUMENT));
        } else {
            report(FAILED, "%s has the unknown argument %s", line->place, word);
            report_fix("remove it: settings go in %s", reader->host->config.path);
        }
    }
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it
static void read_file(struct reader *reader, const char *path);

static void include(struct reader *reader, const struct line *line)
{
    g_autofree char *directory = g_path_get_dirname(line->file);
    g_autofree char *pattern =
        g_build_filename(g_path_is_absolute(line->path) ? "" : directory, line->path, NULL);
    glob_t files = {0};

    if (reader->depth == MAX_DEPTH) {
        report(FAILED, "%s includes files in a circle", line->place);
        report_fix("remove that line");
        reader->too_deep = true;
        return;
    }
    reader->depth++;
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        read_file(reader, files.gl_pathv[i]);
    globfree(&files);
    reader->depth--;
}

static void read_line(struct reader *reader, const char *file, unsigned number, char *text)
{
    static const char *const keywords[] = {"optional", "required", "include", NULL};
    g_autofree char *place = g_strdup_printf("%s:%u", file, number);
    struct line line = {.file = file, .place = place};

    text[strcspn(text, "#")] = '\0';
    if (strchr(text, '\r')) {
        report(FAILED, "%s ends in a carriage return, which Slurm takes for text", place);
        report_fix("sed -i 's/\\r//' %s", file);
        return;
    }
    line.keyword = strtok_r(text, BLANKS, &line.arguments);
    if (!line.keyword)
        return;
    line.path = strtok_r(NULL, BLANKS, &line.arguments);
    if (!line.path || !g_strv_contains(keywords, line.keyword)) {
        report(FAILED, "Slurm ignores %s, which starts with \"%s\"", place, line.keyword);
        report_fix("write optional, required or include, in lower case, and then a path");
    } else if (strcmp(line.keyword, "include") == 0) {
        include(reader, &line);
    } else if (g_str_has_suffix(line.path, PLUGIN_NAME)) {
        take_plugin(reader, &line);
    }
}

/* To Slurm, a missing file is an empty one. */
static void read_file(struct reader *reader, const char *path)
{
    FILE *const file = fopen(path, "re");
    g_autofree char *text = NULL;
    size_t size = 0;

    if (file || errno != ENOENT)
        probe_public(path);
    if (!file)
        return;
    for (unsigned number = 1; !reader->too_deep && getline(&text, &size, file) >= 0; number++)
        read_line(reader, path, number, text);
    fclose(file);
}
// NOLINTEND(misc-no-recursion)

/* The collector's host may do without the plugin. */
void check_plugstack(struct host *host)
{
    const bool installed = g_file_test(PKGDATADIR "/plugstack.conf", G_FILE_TEST_EXISTS);
    struct reader reader = {.host = host};

    if (!host->plugstack) {
        report(SKIPPED, "needs slurm.conf");
        return;
    }
    read_file(&reader, host->plugstack);
    if (!reader.found_at && installed) {
        report(FAILED, "%s does not load the plugin", host->plugstack);
        /* The file's last line may lack its end, and must not run into ours. */
        report_fix("printf '\\ninclude " PKGDATADIR "/plugstack.conf\\n' >>%s", host->plugstack);
    } else if (!reader.found_at) {
        report(host->slurmd_version ? FAILED : WARNED,
               "the plugin is not installed, so this host does not know --mpi-volume");
        report_fix("install mpiacct-node on each host that runs or submits jobs");
    }
    g_free(reader.found_at);
}
