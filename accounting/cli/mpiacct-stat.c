/* mpiacct-stat: sstat for MPI time and traffic. */
#include <unistd.h>

#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/survey.h"
#include "accounting/cli/finish.h"
#include "accounting/cli/progress.h"
#include "accounting/cli/source.h"
#include "common/clock.h"
#include "common/text.h"

#define DEFAULT_FIELDS "JobID,Age,Ranks,MPITime,MPIPct,Sent%8,Received%8,Messages"
#define CLEAR_SCREEN "\033[H\033[2J"

enum { WATCH_SECONDS = 5, LONGEST_WATCH = S_PER_DAY };

struct command {
    struct show show;
    bool all_steps;
    unsigned watch; /* seconds, or 0 */
};

static bool set_watch(const struct flag_use *use, struct error *error)
{
    uint64_t seconds = WATCH_SECONDS;

    if (use->text && (!text_to_number(use->text, LONGEST_WATCH, &seconds) || seconds == 0))
        return fail(error, "--watch takes 1 to %d seconds, not \"%.60s\"", LONGEST_WATCH,
                    use->text);
    *(unsigned *)use->member = (unsigned)seconds;
    return true;
}

#define OWN(member) offsetof(struct command, member)

// clang-format off
static const struct flag flags[] = {
    {'j', "jobs", "LIST", show_add_jobs, OWN(show.selectors), 0,
     "these running jobs or steps: 42,42.0,42.batch,42_7,42+1"},
    {'a', "allsteps", NULL, flag_set_true, OWN(all_steps), 0,
     "also the steps that have no MPI rank, such as the batch script"},
    {'w', "watch", "[SECONDS]", set_watch, OWN(watch), 0,
     "refresh every 5 seconds, or as given, until the jobs end"},
    {0},
};
// clang-format on

static const struct program program = {
    .name = "mpiacct-stat",
    .summary = "show the MPI time and traffic of running Slurm jobs",
    .usage = "[OPTION...] -j JOB[.STEP]",
    .description = "Show the running steps of a job that has --mpi-volume, from its nodes' latest "
                   "snapshots: totals, current rates, and the call that each rank is in. With -o "
                   "or an option for the output, each step is a row of a table, as in sstat, with "
                   "mpiacct's fields.",
    .groups = (const struct flag_group[]){{"Options", flags, 0},
                                          {"Options", source_flags, OWN(show.db)},
                                          {"Output", show_column_flags, OWN(show)},
                                          {"Output", style_flags, OWN(show.style)},
                                          {0}},
    .examples = "mpiacct-stat -j 42 --watch\n"
                "mpiacct-stat -j 42.0 -nP --noconvert -o Age,Sent",
};

/* As in sstat, ids may also stand alone. */
static bool parse(char **argv, struct command *command, struct error *error)
{
    struct show *const show = &command->show;
    char **ids;

    if (!flags_parse(&program, argv, command, &ids, error))
        return false;
    for (; *ids; ids++)
        if (!jobid_parse_list(*ids, show->selectors, error))
            return false;
    if (show->columns->len == 0 &&
        (show->style.layout != LAYOUT_TABLE || show->style.no_header || show->style.no_convert))
        fields_parse(DEFAULT_FIELDS, show->columns, error);
    return (show->selectors->len > 0 || fail(error, "name a running job with -j")) &&
           selection_complete(&show->selection, true, time(NULL), error);
}

static bool is_running(const struct profile *profile)
{
    return progress_is_running(profile->row.job, profile->row.step);
}

static bool has_ranks(const struct profile *profile)
{
    return profile->row.totals.tally[TALLY_RANKS] > 0;
}

static Query__Selector *selector_of(const struct row *row)
{
    const Query__Selector selector = jobid_select(row->job, row->step, false);

    return g_memdup2(&selector, sizeof selector);
}

/* The running steps. Those with no ranks count if they are asked for, or if there is no other. */
static GPtrArray *choose_steps(const GPtrArray *steps, bool all)
{
    GPtrArray *const chosen = g_ptr_array_new_with_free_func(g_free);
    bool any_ranks = false;

    for (unsigned i = 0; i < steps->len; i++)
        any_ranks |= is_running(steps->pdata[i]) && has_ranks(steps->pdata[i]);
    for (unsigned i = 0; i < steps->len; i++) {
        const struct profile *const step = steps->pdata[i];
        if (is_running(step) && (all || !any_ranks || has_ranks(step) || step->row.step->named))
            g_ptr_array_add(chosen, selector_of(&step->row));
    }
    return chosen;
}

static bool write_steps(struct show *show, struct error *error)
{
    if (show->columns->len > 0)
        return show_run(show, stdout, error);
    struct survey survey = {show, .with_records = true};
    const bool ok = survey_run(&survey, error);
    for (unsigned i = 0; ok && i < survey.profiles->len; i++) {
        if (i > 0)
            putchar('\n');
        page_live(stdout, survey.profiles->pdata[i]);
    }
    survey_clear(&survey);
    return ok && finish_output(stdout, error);
}

/* Whether another step may follow those that have ended. */
static bool may_go_on(const GPtrArray *steps)
{
    for (unsigned i = 0; i < steps->len; i++) {
        const Query__Job *const job = ((const struct profile *)steps->pdata[i])->row.job;
        if (job->whole && job->details->has_start_time && !job->details->has_end_time)
            return true;
    }
    return false;
}

/* Fetches the records of only the running steps, since a job may have thousands of others. */
static bool look(const struct command *command, bool *going_on, struct error *error)
{
    struct survey steps = {&command->show, .by_step = true};
    struct show running = command->show;
    bool ok = survey_run(&steps, error);

    if (ok) {
        running.selectors = choose_steps(steps.profiles, command->all_steps);
        *going_on = running.selectors->len > 0 || may_go_on(steps.profiles);
        if (*going_on && command->watch && isatty(STDOUT_FILENO))
            ok = fputs(CLEAR_SCREEN, stdout) >= 0 && finish_output(stdout, error);
        if (running.selectors->len > 0)
            ok = ok && write_steps(&running, error);
        else
            fputs(
                "mpiacct-stat: no measured step is running; mpiacct shows those that have ended\n",
                stderr);
        g_ptr_array_unref(running.selectors);
    }
    survey_clear(&steps);
    return ok;
}

static bool watch(const struct command *command, struct error *error)
{
    for (bool going_on; look(command, &going_on, error); sleep(command->watch)) {
        if (!going_on || !command->watch)
            return true;
        if (command->show.columns->len == 0)
            putchar('\n');
    }
    return false;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    const bool ok = parse(argv, &command, &error) && watch(&command, &error);
    show_clear(&command.show);
    return finish_command(program.name, ok, &error);
}
