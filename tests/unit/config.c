#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "accounting/node/preload.h"
#include "common/config.h"
#include "common/text.h"
#include "common/words.h"

static char directory[] = "/tmp/mpiacct-test-XXXXXX";
static struct config config;
static struct error error;

static void write_file(const char *name, const char *text)
{
    FILE *const file = fopen(name, "w");

    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static bool load(const char *text)
{
    config_clear(&config);
    write_file("mpiacct.conf", text);
    return config_load(&config, NULL, &error);
}

TEST(a_missing_file_gives_the_defaults_unless_it_was_named)
{
    unlink("mpiacct.conf");
    assert_true(config_load(&config, NULL, &error));
    assert_int_equal(config.measure, MEASURE_REQUESTED);
    assert_int_equal(config.collector_port, 6821);
    assert_string_equal(config.run_dir, "/run/mpiacct");
    config_clear(&config);
    assert_false(config_load(&config, "nothing.conf", &error));
    assert_string_equal(error.text, "cannot read nothing.conf: No such file or directory");
}

TEST(files_as_people_type_them_read_alike)
{
    static const char *const files[] = {
        "Measure=all\nPartitions=a,b\nSpoolDir=/x y\n",
        "Measure=all Partitions=a b SpoolDir=/x y\n",
        "Measure=all\nPartitions=a; b;\nSpoolDir=/x y\n",
        "measure=ALL\r\n\r\nPARTITIONS=a,b\r\nspooldir=/x y",
        "\xef\xbb\xbf  Measure = all # every job\n\tPartitions = a, b \nSpoolDir=\"/x y\"\n",
        "Measure=none\rMeasure=all Partitions=a,\\\n  b\rSpoolDir=/x y\r",
    };

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_true(load(files[i]));
        assert_int_equal(config.measure, MEASURE_ALL);
        assert_true(text_list_has(config.partitions, "a") && text_list_has(config.partitions, "b"));
        assert_string_equal(config.spool_dir, "/x y");
    }
}

TEST(a_bad_line_is_named_and_the_others_hold)
{
    static const char *const cases[][2] = {
        {"Mesure=all", "unknown key \"Mesure\": the keys are Measure, "},
        {"Measure=some", "Measure cannot be \"some\": use one of requested, all, none"},
        {"CollectorPort=70000", "CollectorPort cannot be \"70000\": use a number from 1 to 65535"},
        {"CollectorPort=-1", "CollectorPort cannot be \"-1\""},
        {"RunDir=run", "RunDir cannot be \"run\": use an absolute path"},
        {"PrivateData=yes", "PrivateData cannot be \"yes\": use one of jobs, none"},
        {"ExcludePrograms=/bin/a", "ExcludePrograms cannot be \"/bin/a\": use plain names"},
        {"CollectorHost=head[1-2]", "CollectorHost cannot be \"head[1-2]\": use plain names"},
        {"Measure all", "expected Key=Value, found \"Measure all\""},
        {"RunDir=\"/run", "the value of RunDir lacks its closing quote"},
        {"\033[2J", "expected Key=Value, found \"?[2J\""},
    };
    char text[256];

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        snprintf(text, sizeof text, "# first\n%s\nCollectorUser=other\n", cases[i][0]);
        assert_false(load(text));
        snprintf(text, sizeof text, "./mpiacct.conf:2: %s", cases[i][1]);
        assert_memory_equal(error.text, text, strlen(text));
        assert_string_equal(config.collector_user, "other");
    }
}

TEST(a_file_that_includes_itself_is_refused)
{
    assert_false(load("Include mpiacct.conf\nInclude mpiacct.conf\nInclude mpiacct.conf\n"));
    assert_non_null(strstr(error.text, "too many Include lines"));
}

TEST(the_controllers_are_the_default_collectors)
{
    write_file("slurm.conf", "ClusterName=one\ninclude hosts.conf\nNodeName=n[1-2] CPUs=4\n");
    write_file("hosts.conf",
               "SlurmctldHost=first\nSlurmctldHost=second(192.0.2.2)\nSlurmUser=77\n");
    assert_true(load(""));
    config_add_slurm(&config);
    assert_string_equal(config.collector_hosts, "first,192.0.2.2");
    assert_string_equal(config.cluster_name, "one");
    assert_string_equal(config.slurm_private_data, "none");
    assert_true(config_is_slurm_admin(&config, 0) && config_is_slurm_admin(&config, 77));
    assert_false(config_is_slurm_admin(&config, 78));
}

TEST(words_are_read_in_any_case_and_a_wrong_one_is_refused)
{
    struct words words;

    assert_true(words_parse("Detail, QUIET, Interval = 30,", &words, &error));
    assert_int_equal(words.interval, 30);
    assert_true(words.detail && words.quiet && !words.off);
    assert_false(words_parse("interval", &words, &error));
    assert_false(words_parse("interval=1m", &words, &error));
    assert_false(words_parse("off=1", &words, &error));
    assert_false(words_parse("detail,of", &words, &error));
    assert_non_null(strstr(error.text, "no word \"of\": the words are detail, "));
}

static const char *get_preload(void *preload, const char *name)
{
    return strcmp(name, "LD_PRELOAD") == 0 && *(char *)preload ? preload : NULL;
}

static void set_preload(void *preload, const char *name, const char *value)
{
    if (strcmp(name, "LD_PRELOAD") == 0)
        snprintf(preload, 32, "%s", value ? value : "");
}

TEST(the_shim_is_preloaded_once_after_all_but_mpi)
{
    struct {
        char preload[32];
        bool on;
        const char *after;
    } cases[] = {
        {"", true, "/shim"},
        {"a.so b.so", true, "a.so b.so:/shim"},
        {"/shim:a.so", true, "a.so:/shim"},
        {"a.so:/shim /shim.so", false, "a.so /shim.so"},
        {"a.so /l/libmpi.so", true, "a.so /shim:/l/libmpi.so"},
        {"/shim", false, ""},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        preload_set(&(struct environment){get_preload, set_preload, cases[i].preload},
                    &(struct preload){"/shim", "/", "/"}, cases[i].on);
        assert_string_equal(cases[i].preload, cases[i].after);
    }
}

static int enter_directory(void **state)
{
    (void)state;
    return !mkdtemp(directory) || chdir(directory) || unsetenv("MPIACCT_CONF") ||
           setenv("SLURM_CONF", "./slurm.conf", 1);
}

static int remove_directory(void **state)
{
    (void)state;
    config_clear(&config);
    return unlink("mpiacct.conf") || unlink("slurm.conf") || unlink("hosts.conf") ||
           rmdir(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_file_gives_the_defaults_unless_it_was_named),
        cmocka_unit_test(files_as_people_type_them_read_alike),
        cmocka_unit_test(a_bad_line_is_named_and_the_others_hold),
        cmocka_unit_test(a_file_that_includes_itself_is_refused),
        cmocka_unit_test(the_controllers_are_the_default_collectors),
        cmocka_unit_test(words_are_read_in_any_case_and_a_wrong_one_is_refused),
        cmocka_unit_test(the_shim_is_preloaded_once_after_all_but_mpi),
    };
    return cmocka_run_group_tests(tests, enter_directory, remove_directory);
}
