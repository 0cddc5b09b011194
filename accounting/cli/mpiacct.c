/* mpiacct: sacct for MPI time and traffic. */
#include <stdlib.h>

#include "accounting/cli/flags.h"
#include "accounting/cli/jobid.h"
#include "accounting/cli/show.h"

struct command {
    struct show show;
    bool list_fields;
};

#define SHOW(member) offsetof(struct command, show.member)

static bool add_jobs(const struct flag_use *use, struct error *error)
{
    return jobid_parse_list(use->text, *(GPtrArray **)use->member, error);
}

static bool add_columns(const struct flag_use *use, struct error *error)
{
    return fields_parse(use->text, *(GArray **)use->member, error);
}

static bool set_view(const struct flag_use *use, struct error *error)
{
    const enum view *const view = use->member;

    if (*view != VIEW_JOBS && *view != (enum view)use->flag->value)
        return fail(error, "give one of --ranks, --nodes and --calls; for each rank's calls, "
                           "use --calls -o Rank,Function,Calls");
    return flag_set_value(use, error);
}

// clang-format off
static const struct flag flags[] = {
    {'j', "jobs", "LIST", add_jobs, SHOW(selectors), 0,
     "these jobs or steps: 42,42.0,42.batch,42_7,42+1"},
    {'X', "allocations", NULL, flag_set_true, SHOW(allocations), 0,
     "jobs only, without their steps"},
    {'D', "duplicates", NULL, flag_set_true, SHOW(duplicates), 0,
     "also earlier jobs with the same id, as after a requeue"},
    {0, "ranks", NULL, set_view, SHOW(view), VIEW_RANKS, "a row for each rank"},
    {0, "nodes", NULL, set_view, SHOW(view), VIEW_NODES, "a row for each node"},
    {0, "calls", NULL, set_view, SHOW(view), VIEW_CALLS,
     "a row for each MPI function; per rank if -o has Rank"},
    {'o', "format", "LIST", add_columns, SHOW(columns), 0,
     "these fields, each as NAME or NAME%WIDTH"},
    {'e', "helpformat", NULL, flag_set_true, offsetof(struct command, list_fields), 0,
     "list the fields"},
    {'n', "noheader", NULL, flag_set_true, SHOW(style.no_header), 0, "no header"},
    {'p', "parsable", NULL, flag_set_value, SHOW(style.layout), LAYOUT_PARSABLE,
     "a | after each field"},
    {'P', "parsable2", NULL, flag_set_value, SHOW(style.layout), LAYOUT_PARSABLE2,
     "a | between fields"},
    {0, "noconvert", NULL, flag_set_true, SHOW(style.no_convert), 0, "bytes as whole numbers"},
    {0, "json", NULL, flag_set_value, SHOW(style.layout), LAYOUT_JSON,
     "JSON, with all the view's fields unless -o is given"},
    {0, "db", "FILE", flag_set_text, SHOW(db), 0,
     "read this store, not the collector (or MPIACCT_DB)"},
    {0},
};
// clang-format on

static const struct program program = {
    .name = "mpiacct",
    .summary = "show the MPI time and traffic of Slurm jobs",
    .usage = "[OPTION...]",
    .description = "Show the CPU time, MPI time and MPI traffic of jobs that ran with "
                   "--mpi-volume. Without -j, those are your jobs since midnight.",
    .groups = (const struct flag_group[]){{"Options", flags, 0}, {0}},
    .examples = "mpiacct -j 42 --ranks\n"
                "mpiacct -j 42 -X -nP --noconvert -o JobID,Sent,Received",
};

static void print_fields(void)
{
    for (size_t i = 0; i < field_count; i++)
        printf("%-15s %s\n", fields[i].name, fields[i].help);
}

static bool parse(char **argv, struct command *command, struct error *error)
{
    char **operands;

    return flags_parse(&program, argv, command, &operands, error) &&
           (!*operands || fail(error, "unexpected \"%.60s\": a job id goes after -j", *operands));
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    const char *const db = getenv("MPIACCT_DB");
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    command.show.db = db && *db ? db : NULL;
    bool ok = parse(argv, &command, &error);
    if (ok && command.list_fields)
        print_fields();
    else if (ok)
        ok = show_run(&command.show, stdout, &error);
    if (!ok)
        fprintf(stderr, "mpiacct: %s\n", error.text);
    show_clear(&command.show);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
