/* mpiacct: sacct for MPI time and traffic. */
#include <stdlib.h>

#include "accounting/cli/diagnosis/diagnose.h"
#include "accounting/cli/finish.h"
#include "accounting/cli/flags.h"
#include "accounting/cli/manual.h"
#include "accounting/cli/show.h"
#include "accounting/cli/source.h"

struct command {
    struct show show;
    struct diagnosis diagnosis;
};

#define SHOW(member) offsetof(struct command, show.member)

static bool set_view(const struct flag_use *use, struct error *error)
{
    enum view *const view = use->member;

    *view = views_combine(*view, (enum view)use->flag->value);
    return *view != VIEW_COUNT ||
           fail(error, "give one view; only --calls, --sizes and --regions go with --ranks, and "
                       "--peers with --nodes");
}

// clang-format off
static const struct flag job_flags[] = {
    {'j', "jobs", "LIST", show_add_jobs, SHOW(selectors), 0,
     "these jobs or steps: 42,42.0,42.batch,42_7,42_[1-9],42+1"},
    {'D', "duplicates", NULL, flag_set_true, SHOW(duplicates), 0,
     "also earlier jobs with the same id, as after a requeue"},
    {0},
};

static const struct flag view_flags[] = {
    {'X', "allocations", NULL, flag_set_true, SHOW(allocations), 0,
     "jobs only, without their steps"},
    {0, "ranks", NULL, set_view, SHOW(view), VIEW_RANKS, "a row for each rank"},
    {0, "nodes", NULL, set_view, SHOW(view), VIEW_NODES, "a row for each node"},
    {0, "runs", NULL, set_view, SHOW(view), VIEW_RUNS, "a row for each MPI_COMM_WORLD"},
    {0, "calls", NULL, set_view, SHOW(view), VIEW_CALLS,
     "a row for each MPI function; per rank with --ranks"},
    {0, "sizes", NULL, set_view, SHOW(view), VIEW_SIZES,
     "a row for each function and size class, with estimated waiting; per rank with --ranks"},
    {0, "regions", NULL, set_view, SHOW(view), VIEW_REGIONS,
     "a row for each phase that the program marked; per rank with --ranks"},
    {0, "peers", NULL, set_view, SHOW(view), VIEW_PEERS,
     "who sent how much to whom; between nodes with --nodes"},
    {0},
};

static const struct flag column_flags[] = {
    {'b', "brief", NULL, flag_set_value, SHOW(preset), PRESET_BRIEF,
     "few fields: for jobs, JobID, State and ExitCode"},
    {'l', "long", NULL, flag_set_value, SHOW(preset), PRESET_LONG, "all the view's fields"},
    {0, "times", NULL, flag_set_value, SHOW(preset), PRESET_TIMES,
     "wall, user, system and MPI time, and the CPUs that ranks were bound to"},
    {0, "traffic", NULL, flag_set_value, SHOW(preset), PRESET_TRAFFIC,
     "bytes by where they went, beside the wire's; with --calls, beside the library's own"},
    {0, "sort", "LIST", flag_set_text, SHOW(sort), 0,
     "order the rows by these fields; -NAME puts the greatest first"},
    {0},
};

static const struct flag_group groups[] = {
    {"Choosing jobs", job_flags, 0},
    {"Choosing jobs", selection_flags, SHOW(selection)},
    {"Choosing jobs", source_flags, SHOW(db)},
    {"Views", view_flags, 0},
    {"Views", diagnosis_flags, offsetof(struct command, diagnosis)},
    {"Output", show_column_flags, offsetof(struct command, show)},
    {"Output", column_flags, 0},
    {"Output", style_flags, SHOW(style)},
    {0},
};
// clang-format on

static void describe_fields(struct manual *manual)
{
    fields_describe(&job_fields, manual);
}

static const struct program program = {
    .name = "mpiacct",
    .summary = "show the MPI time and traffic of Slurm jobs",
    .usage = "[OPTION...]",
    .description = "Show the CPU time, MPI time and MPI traffic of jobs that ran with "
                   "--mpi-volume. Options that sacct has work as they do there, so without any "
                   "you see your jobs since midnight. MPIACCT_FORMAT sets their default fields.",
    .groups = groups,
    .examples = "mpiacct -j 42 --explain\n"
                "mpiacct -j 42 --ranks\n"
                "mpiacct -j 42 -X -nP --noconvert -o JobID,Sent,Received\n"
                "mpiacct -aX -S now-7days --program 'lmp*' --sort=-MPICoreHours",
    .describe_more = describe_fields,
};

static bool take_default_format(struct show *show, struct error *error)
{
    const char *const format = getenv("MPIACCT_FORMAT");

    if (!format || !*format || show->columns->len > 0 || show->preset != PRESET_DEFAULT ||
        show->view != VIEW_JOBS || show->style.layout == LAYOUT_JSON)
        return true;
    return fields_parse(format, show->columns, error) ||
           fail(error, "MPIACCT_FORMAT: %s", error->text);
}

static bool parse(char **argv, struct command *command, struct error *error)
{
    struct show *const show = &command->show;
    char **operands;

    if (!flags_parse(&program, argv, command, &operands, error))
        return false;
    if (*operands)
        return fail(error, "unexpected \"%.60s\": a job id goes after -j", *operands);
    return selection_complete(&show->selection, show->selectors->len > 0, time(NULL), error) &&
           take_default_format(show, error);
}

static bool answer(struct command *command, struct error *error)
{
    return diagnosis_is_wanted(&command->diagnosis)
               ? diagnose(&command->diagnosis, &command->show, stdout, error)
               : show_run(&command->show, stdout, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    const bool ok = parse(argv, &command, &error) && answer(&command, &error);
    show_clear(&command.show);
    return finish_command(program.name, ok, &error);
}
