#include "accounting/store/runs.h"

#include "common/clock.h"

#define RUN_COLUMNS "size, ranks, timed_ranks, window_sum, window_max, useful_sum, useful_max"

static const enum tally_fold folds[RUN_VALUE_COUNT] = {
    [RUN_SIZE] = TALLY_MAX,       [RUN_RANKS] = TALLY_SUM,      [RUN_TIMED_RANKS] = TALLY_SUM,
    [RUN_WINDOW_SUM] = TALLY_SUM, [RUN_WINDOW_MAX] = TALLY_MAX, [RUN_USEFUL_SUM] = TALLY_SUM,
    [RUN_USEFUL_MAX] = TALLY_MAX,
};

bool run_replace(struct run *total, const struct run *old, const struct run *part)
{
    bool exact = true;

    for (enum run_value i = 0; i < RUN_VALUE_COUNT; i++)
        exact &= tally_replace(folds[i], &total->value[i], old->value[i], part->value[i]);
    return exact;
}

void run_add_rank(struct run *run, const Record__Rank *rank)
{
    static const struct run nothing;
    const struct metrics metrics = record_get_metrics(rank->values);
    const uint64_t window = metrics.value[METRIC_WINDOW];
    struct run part = {.value[RUN_RANKS] = 1};

    /* Nodes take their snapshots at different moments, so those times do not compare. */
    if (!record_rank_is_running(rank) && metrics_has(&metrics, METRIC_WINDOW) &&
        metrics_has(&metrics, METRIC_MPI_TIME)) {
        part.value[RUN_TIMED_RANKS] = 1;
        part.value[RUN_WINDOW_SUM] = part.value[RUN_WINDOW_MAX] = window;
        part.value[RUN_USEFUL_SUM] = part.value[RUN_USEFUL_MAX] =
            elapsed(metrics.value[METRIC_MPI_TIME], window);
    }
    run_replace(run, &nothing, &part);
}

struct run *runs_of_record(const Record__Node *record)
{
    struct run *const runs = g_new0(struct run, record->n_runs);

    for (size_t i = 0; i < record->n_runs; i++)
        runs[i].value[RUN_SIZE] = record->runs[i]->size;
    for (size_t i = 0; i < record->n_ranks; i++)
        if (record->ranks[i]->has_run)
            run_add_rank(&runs[record->ranks[i]->run], record->ranks[i]);
    return runs;
}

/* Whole numbers, so that taking a share out again leaves no trace. */
static uint64_t weighted(uint64_t weight, double part)
{
    return part < 1 ? MIN((uint64_t)((double)weight * part + 0.5), weight) : weight;
}

void run_share(const struct run *run, struct totals *share)
{
    const uint64_t *const value = run->value;
    const uint64_t weight = value[RUN_WINDOW_SUM];

    *share = (struct totals){0};
    share->tally[TALLY_RANKS_MISSING] = value[RUN_SIZE] - MIN(value[RUN_RANKS], value[RUN_SIZE]);
    if (weight == 0)
        return;
    const double mean = (double)value[RUN_USEFUL_SUM] / (double)value[RUN_TIMED_RANKS];
    const double greatest = (double)value[RUN_USEFUL_MAX];
    const double longest = (double)value[RUN_WINDOW_MAX];
    share->tally[TALLY_RUN_WEIGHT] = weight;
    share->tally[TALLY_LOAD_BALANCE] = weighted(weight, greatest > 0 ? mean / greatest : 1);
    share->tally[TALLY_COMM_EFF] = weighted(weight, greatest / longest);
    share->tally[TALLY_PARALLEL_EFF] = weighted(weight, mean / longest);
}

#define BY_RUN "family = ? AND run_id = ?"

static void read_run(struct sheet *sheet, struct statement *select, void *row)
{
    (void)sheet;
    for (enum run_value i = 0; i < RUN_VALUE_COUNT; i++)
        ((struct run_row *)row)->run.value[i] = (uint64_t)sql_int(select);
}

static void write_run(struct store *store, const void *data)
{
    const struct run_row *const row = data;
    struct statement *const statement =
        SQL(store,
            row->row.exists ? "REPLACE INTO runs (family, run_id, " RUN_COLUMNS
                              ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                            : "DELETE FROM runs WHERE " BY_RUN,
            row->row.key.first, row->row.key.second);

    for (enum run_value i = 0; row->row.exists && i < RUN_VALUE_COUNT; i++)
        sql_bind_int(statement, (int64_t)row->run.value[i]);
    sql_run(statement);
}

const struct sheet_table run_table = {
    sizeof(struct run_row), KEY_TWO,
    .by_job = true,         .select = "SELECT family, run_id, " RUN_COLUMNS " FROM runs",
    .condition = BY_RUN,    .read = read_run,
    .write = write_run,
};

static void append_member(struct members_row *members, struct run_member member)
{
    members->list = g_renew(struct run_member, members->list, members->count + 1);
    members->list[members->count++] = member;
}

void members_add(struct members_row *members, struct run_member member)
{
    append_member(members, member);
    members->row.changed = true;
}

void members_forget(struct members_row *members)
{
    members->count = members->stored = 0;
    members->forgotten = members->row.changed = true;
}

static void read_member(struct sheet *sheet, struct statement *select, void *row)
{
    struct members_row *const members = row;
    struct run_member member = {.job = sql_int(select)};

    (void)sheet;
    member.step = sql_int(select);
    append_member(members, member);
    members->stored++;
}

static void write_members(struct store *store, const void *row)
{
    const struct members_row *const members = row;
    const struct row_key *const key = &members->row.key;

    if (members->forgotten)
        sql_run(SQL(store, "DELETE FROM run_steps WHERE " BY_RUN, key->first, key->second));
    for (size_t i = members->stored; i < members->count; i++)
        sql_run(SQL(store, "INSERT INTO run_steps (family, run_id, job, step) VALUES (?, ?, ?, ?)",
                    key->first, key->second, members->list[i].job, members->list[i].step));
}

static void clear_members(void *members)
{
    g_free(((struct members_row *)members)->list);
}

const struct sheet_table members_table = {
    sizeof(struct members_row),
    KEY_TWO,
    .by_job = true,
    .select = "SELECT family, run_id, job, step FROM run_steps",
    .condition = BY_RUN,
    .read = read_member,
    .write = write_members,
    .clear = clear_members,
};
