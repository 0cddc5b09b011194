/* mpiacct: sacct for MPI time and traffic. */
#include "config.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/cli/jobid.h"
#include "accounting/cli/show.h"

enum { OPT_DB = 256, OPT_RANKS, OPT_NODES, OPT_CALLS, OPT_JSON, OPT_NOCONVERT };

static const struct flag {
    const char *name;
    int code; /* the short option, if it has one */
    const char *argument;
    const char *help;
} flags[] = {
    {"jobs", 'j', "LIST", "these jobs or steps: 42,42.0,42.batch,42_7,42+1"},
    {"allocations", 'X', NULL, "jobs only, without their steps"},
    {"duplicates", 'D', NULL, "also earlier jobs with the same id, as after a requeue"},
    {"ranks", OPT_RANKS, NULL, "a row for each rank"},
    {"nodes", OPT_NODES, NULL, "a row for each node"},
    {"calls", OPT_CALLS, NULL, "a row for each MPI function; per rank if -o has Rank"},
    {"format", 'o', "LIST", "these fields, each as NAME or NAME%WIDTH"},
    {"helpformat", 'e', NULL, "list the fields"},
    {"noheader", 'n', NULL, "no header"},
    {"parsable", 'p', NULL, "a | after each field"},
    {"parsable2", 'P', NULL, "a | between fields"},
    {"noconvert", OPT_NOCONVERT, NULL, "bytes as whole numbers"},
    {"json", OPT_JSON, NULL, "JSON, with all the view's fields unless -o is given"},
    {"db", OPT_DB, "FILE", "read this store, not the collector (or MPIACCT_DB)"},
    {"help", 'h', NULL, "show this text"},
    {"version", 'V', NULL, "show the version"},
};

enum { FLAG_COUNT = G_N_ELEMENTS(flags) };

static void print_help(void)
{
    puts("Usage: mpiacct [OPTION...]\n\n"
         "Show the CPU time, MPI time and MPI traffic of jobs that ran with --mpi-volume.\n"
         "Without -j, those are your jobs since midnight.\n");
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
        g_autofree char *name = g_strjoin("=", flag->name, flag->argument, NULL);
        if (flag->code < OPT_DB)
            printf("  -%c, --%-13s %s\n", flag->code, name, flag->help);
        else
            printf("      --%-13s %s\n", name, flag->help);
    }
    puts("\nExamples:\n"
         "  mpiacct -j 42 --ranks\n"
         "  mpiacct -j 42 -X -nP --noconvert -o JobID,Sent,Received");
}

static void print_fields(void)
{
    for (size_t i = 0; i < field_count; i++)
        printf("%-15s %s\n", fields[i].name, fields[i].help);
}

static void print_version(void)
{
    puts(PACKAGE_STRING);
}

struct command {
    struct show show;
    void (*inform)(void); /* what to do in place of showing jobs */
};

static bool set_view(struct show *show, enum view view, struct error *error)
{
    if (show->view != VIEW_JOBS && show->view != view)
        return fail(error, "give one of --ranks, --nodes and --calls; for each rank's calls, "
                           "use --calls -o Rank,Function,Calls");
    show->view = view;
    return true;
}

static bool apply(struct command *command, int code, const char *argument, struct error *error)
{
    struct show *const show = &command->show;

    switch (code) {
    case 'j':
        return jobid_parse_list(argument, show->selectors, error);
    case 'o':
        return fields_parse(argument, show->columns, error);
    case OPT_RANKS:
        return set_view(show, VIEW_RANKS, error);
    case OPT_NODES:
        return set_view(show, VIEW_NODES, error);
    case OPT_CALLS:
        return set_view(show, VIEW_CALLS, error);
    case OPT_DB:
        show->db = argument;
        return *argument || fail(error, "--db needs the name of a file");
    case 'X':
        show->allocations = true;
        break;
    case 'D':
        show->duplicates = true;
        break;
    case 'n':
        show->style.no_header = true;
        break;
    case OPT_NOCONVERT:
        show->style.no_convert = true;
        break;
    case 'p':
        show->style.layout = LAYOUT_PARSABLE;
        break;
    case 'P':
        show->style.layout = LAYOUT_PARSABLE2;
        break;
    case OPT_JSON:
        show->style.layout = LAYOUT_JSON;
        break;
    case 'e':
        command->inform = print_fields;
        break;
    case 'V':
        command->inform = print_version;
        break;
    default:
        command->inform = print_help;
        break;
    }
    return true;
}

/* Spells the table of flags for getopt_long. */
static void describe_flags(struct option options[FLAG_COUNT], GString *letters)
{
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        const struct flag *const flag = &flags[i];
        options[i] = (struct option){flag->name, flag->argument ? required_argument : no_argument,
                                     NULL, flag->code};
        if (flag->code < OPT_DB)
            g_string_append_printf(letters, "%c%s", flag->code, flag->argument ? ":" : "");
    }
}

static bool parse(int argc, char **argv, struct command *command, struct error *error)
{
    struct option options[FLAG_COUNT + 1] = {0};
    g_autoptr(GString) letters = g_string_new(":");

    describe_flags(options, letters);
    for (int code; (code = getopt_long(argc, argv, letters->str, options, NULL)) != -1;) {
        if (code == ':')
            return fail(error, "%.60s needs a value; see mpiacct --help", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < OPT_DB && !strchr(letters->str + 1, optopt))
            return fail(error, "there is no option -%c; see mpiacct --help", optopt);
        if (code == '?')
            return fail(error, "cannot use the option %.60s; see mpiacct --help", argv[optind - 1]);
        if (!apply(command, code, optarg, error))
            return false;
    }
    return optind == argc ||
           fail(error, "unexpected \"%.60s\": a job id goes after -j", argv[optind]);
}

int main(int argc, char **argv)
{
    const char *const db = getenv("MPIACCT_DB");
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    command.show.db = db && *db ? db : NULL;
    bool ok = parse(argc, argv, &command, &error);
    if (ok && command.inform)
        command.inform();
    else if (ok)
        ok = show_run(&command.show, stdout, &error);
    if (!ok)
        fprintf(stderr, "mpiacct: %s\n", error.text);
    show_clear(&command.show);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
