/* Command lines. Each line of an input is an argument. */
#include <getopt.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

typedef int option_reader(int argc, char *const *argv, const char *letters,
                          const struct option *options, int *index);
option_reader __real_getopt_long, __real_getopt_long_only, __wrap_getopt_long,
    __wrap_getopt_long_only;

/* Passes over --help, --helpformat and --version and their letters, which would end the process. */
static int next_option(option_reader *read, const char *skipped, int argc, char *const *argv,
                       const char *letters, const struct option *options)
{
    for (;;) {
        int index = -1;
        const int code = read(argc, argv, letters, options, &index);
        const char *const name = index >= 0 ? options[index].name : "";
        if (!g_str_has_prefix(name, "help") && strcmp(name, "version") != 0 &&
            (code <= 0 || code > CHAR_MAX || !strchr(skipped, code)))
            return code;
    }
}

int __wrap_getopt_long(int argc, char *const *argv, const char *letters,
                       const struct option *options, G_GNUC_UNUSED int *index)
{
    return next_option(__real_getopt_long, "ehV", argc, argv, letters, options);
}

/* To qacct, -e is a time and -h is a host. */
int __wrap_getopt_long_only(int argc, char *const *argv, const char *letters,
                            const struct option *options, G_GNUC_UNUSED int *index)
{
    return next_option(__real_getopt_long_only, "V", argc, argv, letters, options);
}

static void run_command(char *text)
{
    static const struct {
        const char *name;
        void (*run)(char **argv);
    } commands[] = {{"mpiacct", fuzz_mpiacct},
                    {"qacct", fuzz_qacct},
                    {"stat", fuzz_stat},
                    {"report", fuzz_report},
                    {"run", fuzz_run}};
    g_auto(GStrv) argv = g_strsplit(text, "\n", -1);

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_strcmp0(argv[0], commands[i].name) == 0)
            commands[i].run(argv);
}

static void sow_commands(void)
{
    static const char *const lines[] = {
        "mpiacct -j 42,43.0 -XnP --noconvert -o JobID,Sent%-9,State --delimiter=;",
        "mpiacct -aLD -S 2023-01-01 -E now -s CD,R -N n[1-2] --sort=-Sent --units=K -l",
        "mpiacct -S0101 -u root,7 -g 0 -A a -r p -q q -W w -M all --name n --program s* --csv",
        "mpiacct -j 42 --ranks --calls --json",
        "mpiacct -j 42 --nodes --peers -b",
        "mpiacct -j 42,43 --explain --summary --html=x",
        "qacct -j 42 -ranks -b 202301010000 -d 900",
        "qacct -o -g -q -h n1 -P -A -e 12312359.59",
        "stat -a -w5 -j 42 43 -o Age,Sent -P",
        "report - usage by=user,day start=2023-11-01 end=now sort=-Sent topcount=3 -t minper -nP",
        "report - waste users=root accounts=a format=Job%9,Cause --csv",
        "report local|root|a|60 coverage by=account start=11/14/23 --json",
        "report local|root||60 --html x start=now-2weeks",
        "report - --prometheus calls",
        "run --db x --mpi-volume=detail -- true",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *line = g_strdelimit(g_strdup(lines[i]), " ", '\n');
        fuzz_sow(line, strlen(line));
    }
}

const struct target command_targets[] = {
    {"commands", .run_text = run_command, .sow = sow_commands},
    {0},
};
