#include "accounting/store/fold.h"

#include <string.h>

#include "accounting/store/book.h"
#include "accounting/store/records.h"

/* The step and job that a record changes. */
struct fold {
    struct sheet *sheet;
    struct job_row *job;
    struct step_row *step;
    bool snapshot;
    bool exact; /* see totals_replace */
};

/* How a run's share of the totals changes. */
struct change {
    struct totals before;
    struct totals after;
};

static const struct totals nothing;
static const struct run no_run;

void share_init(struct share *share, const Record__Node *record)
{
    share->step = step_number(record->step_id);
    share->node_count = record->node_count;
    share->snapshot = record->snapshot;
    totals_of_record(&share->totals, record);
    share->run_count = record->n_runs;
    share->runs = runs_of_record(record);
    share->run_ids = g_new(int64_t, record->n_runs);
    for (size_t i = 0; i < record->n_runs; i++)
        share->run_ids[i] = (int64_t)record->runs[i]->id;
}

void share_clear(struct share *share)
{
    g_free(share->run_ids);
    g_free(share->runs);
}

static void replace_in_both(struct fold *fold, const struct totals *old, const struct totals *part)
{
    fold->exact &= totals_replace(&fold->job->totals, old, part);
    fold->exact &= totals_replace(&fold->step->totals, old, part);
}

/* A step is counted once, however many nodes tell of it. */
static void count_step(struct fold *fold, uint32_t node_count)
{
    struct totals old = {0};
    struct totals part = {0};

    old.tally[TALLY_STEPS] = fold->step->totals.tally[TALLY_STEPS];
    old.tally[TALLY_RECORDS_EXPECTED] = fold->step->totals.tally[TALLY_RECORDS_EXPECTED];
    part.tally[TALLY_STEPS] = 1;
    part.tally[TALLY_RECORDS_EXPECTED] = MAX(old.tally[TALLY_RECORDS_EXPECTED], node_count);
    replace_in_both(fold, &old, &part);
}

static struct step_row *change_step(struct sheet *sheet, int64_t job, int64_t number)
{
    struct step_row *const step = sheet_get(sheet, &step_table, ROW_KEY(job, number));

    step->row.changed = true;
    return step;
}

/* Carries a change to every step and job that the run touches, which now include the record's. */
static void spread(struct fold *fold, struct members_row *members, const struct change *change)
{
    const struct run_member own = {fold->job->row.key.first, fold->step->row.key.second};
    g_autoptr(GHashTable) jobs = g_hash_table_new(NULL, NULL);
    bool in_step = false;

    for (size_t i = 0; i < members->count; i++) {
        const struct run_member *const member = &members->list[i];
        struct job_row *const job = sheet_get(fold->sheet, &job_table, ROW_KEY(member->job, 0));
        struct step_row *const step = change_step(fold->sheet, member->job, member->step);
        fold->exact &= totals_replace(&step->totals, &change->before, &change->after);
        in_step |= step == fold->step;
        if (g_hash_table_add(jobs, job)) {
            fold->exact &= totals_replace(&job->totals, &change->before, &change->after);
            job_changed(job, fold->snapshot);
        }
    }
    if (!g_hash_table_contains(jobs, fold->job))
        fold->exact &= totals_replace(&fold->job->totals, &nothing, &change->after);
    if (!in_step) {
        fold->exact &= totals_replace(&fold->step->totals, &nothing, &change->after);
        members_add(members, own);
    }
}

static void count_run(struct fold *fold, int64_t run_id, const struct run *old,
                      const struct run *part)
{
    const struct row_key key = ROW_KEY(fold->job->family, run_id);
    struct run_row *const row = sheet_get(fold->sheet, &run_table, key);
    struct members_row *const members = sheet_get(fold->sheet, &members_table, key);
    struct change change;

    run_share(&row->run, &change.before);
    fold->exact &= run_replace(&row->run, old, part);
    /* A run gets another id once a node sees that it has all of its ranks. */
    const bool gone = !part->value[RUN_SIZE] && !row->run.value[RUN_RANKS];
    if (gone)
        row->run = no_run;
    row->row.exists = !gone;
    row->row.changed = true;
    run_share(&row->run, &change.after);
    spread(fold, members, &change);
    if (gone)
        members_forget(members);
}

static void count_runs(struct fold *fold, const struct share *old, const struct share *share)
{
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (size_t i = 0; i < old->run_count; i++)
        g_hash_table_insert(unmatched, &old->run_ids[i], &old->runs[i]);
    for (size_t i = 0; i < share->run_count; i++) {
        const struct run *const before = g_hash_table_lookup(unmatched, &share->run_ids[i]);
        g_hash_table_remove(unmatched, &share->run_ids[i]);
        /* A snapshot mostly repeats what the last one said of a run. */
        if (!before || memcmp(before, &share->runs[i], sizeof *before) != 0)
            count_run(fold, share->run_ids[i], before ? before : &no_run, &share->runs[i]);
    }
    for (size_t i = 0; i < old->run_count; i++)
        if (g_hash_table_remove(unmatched, &old->run_ids[i])) {
            count_run(fold, old->run_ids[i], &old->runs[i], &no_run);
            fold->exact = false;
        }
}

void fold_expect(struct sheet *sheet, const struct job_row *job, const struct share *share)
{
    sheet_expect(sheet, &step_table, ROW_KEY(job->row.key.first, share->step));
    for (size_t i = 0; i < share->run_count && !sheet_is_full(sheet); i++) {
        sheet_expect(sheet, &run_table, ROW_KEY(job->family, share->run_ids[i]));
        sheet_expect(sheet, &members_table, ROW_KEY(job->family, share->run_ids[i]));
    }
}

static bool count_record(struct sheet *sheet, struct job_row *job, const struct share *old,
                         const struct share *share)
{
    static const struct share none;
    struct fold fold = {sheet, job, change_step(sheet, job->row.key.first, share->step),
                        share->snapshot, .exact = !old || old->node_count <= share->node_count};

    fold_expect(sheet, job, share);
    replace_in_both(&fold, old ? &old->totals : &nothing, &share->totals);
    count_step(&fold, share->node_count);
    count_runs(&fold, old ? old : &none, share);
    job_changed(job, share->snapshot);
    return fold.exact;
}

void fold_record(struct sheet *sheet, struct job_row *job, const struct share *old,
                 const struct share *share)
{
    const int64_t id = job->row.key.first;
    /* A new record is inexact only if a sum has hit its limit, where it would end up again.
     * A snapshot leaves behind only peaks, such as that of memory, and those did happen. */
    const bool afresh = !count_record(sheet, job, old, share) && old && !old->snapshot;

    if (afresh || sheet_is_full(sheet))
        sheet_flush(sheet);
    if (afresh)
        fold_afresh(sheet_store(sheet), id);
}

static void clear_job(struct sheet *sheet, int64_t id)
{
    struct store *const store = sheet_store(sheet);
    struct job_row *const job = sheet_get(sheet, &job_table, ROW_KEY(id, 0));

    sql_run(SQL(store, "DELETE FROM runs WHERE family = ?", id));
    sql_run(SQL(store, "DELETE FROM run_steps WHERE family = ?", id));
    sql_run(sql_bind_int(
        columns_bind_totals(sql_start(store, "UPDATE steps SET {set step totals} WHERE job = ?"),
                            &nothing),
        id));
    job->totals = nothing;
    job_changed(job, false);
}

static void refill_job(struct sheet *sheet, int64_t job)
{
    struct store *const store = sheet_store(sheet);
    g_autoptr(GArray) rows = sql_values(SQL(store, "SELECT id FROM records WHERE job = ?", job));

    for (unsigned i = 0; i < rows->len; i++) {
        Record__Node *const record = records_load(store, g_array_index(rows, int64_t, i));
        struct share share;
        if (!record)
            continue;
        share_init(&share, record);
        record_destroy(record);
        count_record(sheet, sheet_get(sheet, &job_table, ROW_KEY(job, 0)), NULL, &share);
        share_clear(&share);
        if (sheet_is_full(sheet))
            sheet_flush(sheet);
    }
    sheet_flush(sheet);
    sql_run(SQL(store, "DELETE FROM steps WHERE job = ? AND records = 0", job));
    /* A job's id stays taken while others keep their runs under it. */
    if (rows->len == 0 && !sql_value(SQL(store, "SELECT 1 FROM jobs WHERE family = ?", job))) {
        book_forget(store, job);
        sql_run(SQL(store, "DELETE FROM jobs WHERE id = ?", job));
    }
}

void fold_afresh(struct store *store, int64_t job)
{
    const int64_t family =
        sql_value(SQL(store, "SELECT COALESCE(family, id) FROM jobs WHERE id = ?", job));
    g_autoptr(GArray) jobs =
        sql_values(SQL(store, "SELECT id FROM jobs WHERE id = ? OR family = ?", family, family));
    struct sheet *const sheet = sheet_create(store);

    for (unsigned i = 0; i < jobs->len; i++)
        clear_job(sheet, g_array_index(jobs, int64_t, i));
    for (unsigned i = 0; i < jobs->len; i++)
        refill_job(sheet, g_array_index(jobs, int64_t, i));
    sheet_destroy(sheet);
}
