/* mpiacct-qacct: Grid Engine's qacct for MPI time and traffic. */
#include <string.h>

#include "accounting/cli/finish.h"
#include "accounting/cli/qacct.h"
#include "accounting/cli/show.h"
#include "accounting/cli/times.h"
#include "accounting/model/jobid.h"
#include "common/clock.h"
#include "common/text.h"

enum { MOST_DAYS = 100000 };

struct command {
    struct show show;
    bool by[KEY_COUNT];
    bool blocks;
    const char *job; /* the argument of -j */
    const char *begin;
    const char *end;
    const char *days;
    struct qacct_table *table;
    uint64_t rows;
};

static bool set_key(const struct flag_use *use, struct error *error)
{
    static const char *const lists[KEY_COUNT] = {
        [KEY_HOST] = "nodes", [KEY_QUEUE] = "partitions", [KEY_GROUP] = "gids",
        [KEY_OWNER] = "uids", [KEY_PROJECT] = "wckeys",   [KEY_ACCOUNT] = "accounts",
    };
    struct command *const command = use->member;

    command->by[use->flag->value] = true;
    return !use->text ||
           selection_add(&command->show.selection, lists[use->flag->value], use->text, error);
}

static bool set_job(const struct flag_use *use, struct error *error)
{
    struct command *const command = use->member;
    struct show *const show = &command->show;

    command->blocks = true;
    command->job = use->text;
    if (!use->text || jobid_parse_list(use->text, show->selectors, error))
        return true;
    g_ptr_array_set_size(show->selectors, 0);
    return selection_add(&show->selection, "name_patterns", use->text, error);
}

#define AT(member) offsetof(struct command, member)

// clang-format off
static const struct flag flags[] = {
    {'j', NULL, "[JOB]", set_job, 0, 0,
     "a block for each job, or for those with this id, name or pattern"},
    {0, "nodes", NULL, flag_set_value, AT(show.view), VIEW_NODES,
     "with -j, a block for each node of a job"},
    {0, "ranks", NULL, flag_set_value, AT(show.view), VIEW_RANKS,
     "with -j, a block for each process"},
    {'o', NULL, "[OWNER]", set_key, 0, KEY_OWNER, "sum by user, or for this one"},
    {'u', NULL, "[OWNER]", set_key, 0, KEY_OWNER, NULL},
    {'g', NULL, "[GROUP]", set_key, 0, KEY_GROUP, "likewise by group"},
    {'q', NULL, "[QUEUE]", set_key, 0, KEY_QUEUE, "likewise by partition"},
    {'h', NULL, "[HOST]", set_key, 0, KEY_HOST, "likewise by node"},
    {'P', NULL, "[PROJECT]", set_key, 0, KEY_PROJECT, "likewise by wckey"},
    {'A', NULL, "[ACCOUNT]", set_key, 0, KEY_ACCOUNT, "likewise by account"},
    {'b', NULL, "TIME", flag_set_text, AT(begin), 0,
     "jobs that started then or later: [[CC]YY]MMDDhhmm[.SS]"},
    {'e', NULL, "TIME", flag_set_text, AT(end), 0, "jobs that started then or earlier"},
    {'d', NULL, "DAYS", flag_set_text, AT(days), 0,
     "jobs that started in so many days after -b, before -e, or before now"},
    {'f', "db", "FILE", flag_set_text, AT(show.db), 0,
     "read this store, not the collector (or MPIACCT_DB)"},
    {0},
};
// clang-format on

static const struct program program = {
    .name = "mpiacct-qacct",
    .summary = "show the MPI time and traffic of jobs as Grid Engine's qacct would",
    .usage = "[OPTION...]",
    .description = "Sum up the CPU time, MPI time and MPI traffic of all measured jobs that you "
                   "may see, or with -j list them. Times are seconds, and traffic is bytes.",
    .groups = (const struct flag_group[]){{"Options", flags, 0}, {0}},
    .examples = "mpiacct-qacct -j 42\n"
                "mpiacct-qacct -j 42 -ranks | grep -E '^(hostname|cpu|mpi_time) '\n"
                "mpiacct-qacct -o -q -d 30",
    .single_dash = true,
};

static bool choose_period(struct command *command, time_t now, struct error *error)
{
    Query__Filter *const filter = &command->show.selection.filter;
    uint64_t days;

    command->show.selection.narrowed |= command->begin || command->end || command->days;
    if ((command->begin && !times_parse_qacct(command->begin, now, &filter->first_start, error)) ||
        (command->end && !times_parse_qacct(command->end, now, &filter->last_start, error)))
        return false;
    if (!command->days)
        return true;
    if (!text_to_number(command->days, MOST_DAYS, &days))
        return fail(error, "-d takes a whole number of days, not \"%.60s\"", command->days);
    if (command->begin && command->end)
        return fail(error, "give at most two of -b, -e and -d");
    if (command->begin)
        filter->last_start = filter->first_start + (int64_t)days * S_PER_DAY;
    else
        filter->first_start = (command->end ? filter->last_start : now) - (int64_t)days * S_PER_DAY;
    return true;
}

static bool parse(char **argv, struct command *command, struct error *error)
{
    struct show *const show = &command->show;

    if (!flags_parse(&program, argv, command, NULL, error))
        return false;
    if (show->view != VIEW_JOBS && !command->blocks)
        return fail(error, "-nodes and -ranks go with -j; -h sums by node");
    if (show->view == VIEW_JOBS && command->by[KEY_HOST])
        show->view = VIEW_NODES;
    return choose_period(command, time(NULL), error);
}

static bool is_on_other_node(const Query__Filter *filter, const struct row *row)
{
    for (size_t i = 0; row->node && i < filter->n_nodes; i++)
        if (strcmp(filter->nodes[i], row->node) == 0)
            return false;
    return row->node && filter->n_nodes > 0;
}

static void take_row(const struct row *row, void *context)
{
    struct command *const command = context;

    if (is_on_other_node(&command->show.selection.filter, row))
        return;
    command->rows++;
    if (command->blocks)
        qacct_write_block(stdout, row);
    if (!row->rank)
        qacct_table_add(command->table, row);
}

static bool answer(struct command *command, struct error *error)
{
    struct show *const show = &command->show;

    show->allocations = show->duplicates = true;
    show->visit = take_row;
    show->context = command;
    command->table = qacct_table_create(command->by);
    const bool ok = show_run(show, stdout, error);
    if (ok && !command->job)
        qacct_table_write(command->table, stdout);
    qacct_table_destroy(command->table);
    if (ok && command->job && command->rows == 0)
        return fail(error, "job %s %.60s not found", show->selectors->len > 0 ? "id" : "name",
                    command->job);
    return ok;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    const bool ok = parse(argv, &command, &error) && answer(&command, &error);
    show_clear(&command.show);
    return finish_command("error", ok, &error); /* as qacct begins its messages */
}
