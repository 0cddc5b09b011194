/* What people type: settings, and the values of options. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/check/subjects.h"
#include "accounting/cli/fields.h"
#include "accounting/cli/sorter.h"
#include "accounting/cli/times.h"
#include "accounting/model/hostlist.h"
#include "accounting/model/jobid.h"
#include "accounting/report/cpus.h"
#include "common/words.h"
#include "tests/fuzz/fuzz.h"

/* For its parser alone: no connection is made. */
#include "accounting/store/mariadb_login.c" // NOLINT(bugprone-suspicious-include)

/* A file that may name others loses its slashes, so that those are in our own directory. */
static char *confined_file(const uint8_t *data, size_t size)
{
    g_autofree char *copy = g_memdup2(data, size);
    bool names_others = false;

    for (size_t i = 0; i < size; i++)
        names_others |=
            copy[i] == '\\' || (size - i >= 3 && (g_ascii_strncasecmp(copy + i, "inc", 3) == 0 ||
                                                  strncmp(copy + i, "nf=", 3) == 0));
    for (size_t i = 0; names_others && i < size; i++)
        if (copy[i] == '/')
            copy[i] = '_';
    return fuzz_file("self", copy ? copy : "", size);
}

/* As mpiacct.conf and as slurm.conf. */
static void run_configuration(const uint8_t *data, size_t size)
{
    g_autofree char *path = confined_file(data, size);
    struct config config;
    struct error error;

    setenv("SLURM_CONF", path, true);
    fuzz_outcome(config_load(&config, path, &error), &error);
    config_add_slurm(&config);
    g_assert_true(*config.spool_dir == '/' && *config.run_dir == '/' && config.collector_hosts);
    g_assert_true(config.collector_port > 0 && config.collector_port <= UINT16_MAX);
    config_clear(&config);
}

static void run_plugstack(const uint8_t *data, size_t size)
{
    g_autofree char *path = confined_file(data, size);
    struct host host = {.config.path = path, .plugstack = path};

    check_plugstack(&host);
    g_free(host.plugin);
}

static void run_address(char *text)
{
    struct login login = {0};
    struct error error;

    if (fuzz_outcome(parse(text, &login, &error), &error))
        g_assert_true(*g_uri_get_path(login.uri) == '/' && !g_uri_get_password(login.uri));
    g_clear_pointer(&login.uri, g_uri_unref);
    g_clear_pointer(&login.options, g_hash_table_unref);
}

static void run_words(char *text)
{
    struct words words;
    struct error error;

    if (fuzz_outcome(words_parse(text, &words, &error), &error))
        g_assert_cmpuint(words.interval, <=, 1000000);
}

/* An id reads back as it was written. */
static void run_job_ids(char *text)
{
    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func(g_free);
    char ids[2][JOB_ID_SIZE];
    struct error error;

    if (!fuzz_outcome(jobid_parse_list(text, selectors, &error), &error))
        return;
    jobid_format(selectors->pdata[selectors->len - 1], ids[0]);
    g_assert_true(jobid_parse_list(ids[0], selectors, &error));
    jobid_format(selectors->pdata[selectors->len - 1], ids[1]);
    g_assert_cmpstr(ids[0], ==, ids[1]);
}

static bool visit_host(const char *name, void *left)
{
    g_assert_null(strpbrk(name, "[],"));
    return --*(int *)left > 0;
}

static void run_hosts(char *text)
{
    hostlist_each(text, visit_host, &(int){100});
}

static void run_cpus(char *text)
{
    struct cpus cpus[2] = {0};

    cpus_add(&cpus[0], text);
    g_autofree char *list = cpus_list(&cpus[0]);
    cpus_add(&cpus[1], list);
    g_assert_true(memcmp(&cpus[0], &cpus[1], sizeof *cpus) == 0);
}

/* As a time in either notation, and as SLURM_TIME_FORMAT. */
static void run_times(char *text)
{
    g_autoptr(GString) line = g_string_new("");
    struct error error;
    int64_t time;

    if (fuzz_outcome(times_parse_slurm(text, FUZZ_NOW, &time, &error), &error))
        times_append(line, time, "relative", FUZZ_NOW);
    if (fuzz_outcome(times_parse_qacct(text, FUZZ_NOW, &time, &error), &error))
        times_append(line, time, NULL, FUZZ_NOW);
    times_append(line, FUZZ_NOW, text, FUZZ_NOW);
}

/* As -o and as --sort. */
static void run_fields(char *text)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    struct error error;

    fuzz_outcome(fields_parse(text, columns, &error), &error);
    struct sorter *const sorter = sorter_create(text, &error);
    fuzz_outcome(sorter, &error);
    sorter_destroy(sorter);
}

/* A user's text on its way to a log, a terminal and JSON. */
static void run_escapes(char *text)
{
    g_autofree char *printable = value_printable(text);
    g_autoptr(GString) line = g_string_new("");
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    struct error error;

    error_set(&error, "x%s", text);
    fuzz_outcome(false, &error);
    value_append_json(line, &(struct value){VALUE_TEXT, .text = text});
    json_object *const parsed = json_tokener_parse(line->str);
    g_assert_true(g_strcmp0(json_object_get_string(parsed), valid) == 0);
    json_object_put(parsed);
    fuzz_check_printable(printable);
    fuzz_check_printable(line->str);
}

const struct target text_targets[] = {
    {"configuration", run_configuration,
     .seeds = {"\xef\xbb\xbfMeasure=all # x\r\nPartitions = a, b CollectorPort=\"1\"\nRunDir=/x",
               "Storage=mariadb://u@h/d\nStoragePassFile=/p\nExcludeUsers=a,\n",
               "SlurmctldHost=a(b)\nClusterName=c\\\nd\nPrivateData=jobs\nInclude other"}},
    {"plugstack", run_plugstack,
     .seeds = {"optional spank_mpiacct.so conf=self x # y\nrequired a.so\r\ninclude x*\n"}},
    {"address", .run_text = run_address,
     .seeds = {"mariadb://u@h:1/d?socket=/s&passfile=/p&ca=%2f", "mariadb://u:p@[::1]/d"}},
    {"words", .run_text = run_words, .seeds = {"detail, Internal,interval=5,quiet,off"}},
    {"job-ids", .run_text = run_job_ids,
     .seeds = {"42,42.0,42.batch,42_7,42_[1-9,11],42+1.interactive"}},
    {"hosts", .run_text = run_hosts, .seeds = {"n[01-04,7],gpu[1-2]x[0-1], head"}},
    {"cpus", .run_text = run_cpus, .seeds = {"0-3,8"}},
    {"times", .run_text = run_times,
     .seeds = {"2027-01-31T14:30:05", "01/31/27-2:30pm", "now-2days", "noon", "0131",
               "202701311430.05", "%a %T %10Y", "uts1700000000"}},
    {"fields", .run_text = run_fields, .seeds = {"JobID%-20,sent%8,ALL", "-Sent,+JobID"}},
    {"escapes", .run_text = run_escapes,
     .seeds = {"a\033[2J\xc2\x9b\xe2\x82\xac\xf0\x9f\x98\x80\"\\"}},
    {0},
};
