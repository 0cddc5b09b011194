#include "accounting/store/fold.h"

#include <string.h>

#include "accounting/store/blob.h"
#include "accounting/store/book.h"
#include "accounting/store/jobs.h"
#include "accounting/store/runs.h"

/* The step and job that a record changes. */
struct fold {
    struct store *store;
    int64_t family;
    int64_t job;
    int64_t step;
    struct totals job_totals;
    struct totals step_totals;
    bool exact; /* see totals_replace */
    void (*save_job)(struct store *store, int64_t job, const struct totals *totals);
};

/* How a run's share of the totals changes. */
struct change {
    int64_t run_id;
    struct totals before;
    struct totals after;
};

static const struct totals nothing;
static const struct run no_run;

static int64_t family_of(struct store *store, int64_t job)
{
    return sql_value(SQL(store, "SELECT COALESCE(family, id) FROM jobs WHERE id = ?", job));
}

static void replace_in_both(struct fold *fold, const struct totals *old, const struct totals *part)
{
    fold->exact &= totals_replace(&fold->job_totals, old, part);
    fold->exact &= totals_replace(&fold->step_totals, old, part);
}

/* A step is counted once, however many nodes tell of it. */
static void count_step(struct fold *fold, const Record__Node *record)
{
    struct totals old = {0};
    struct totals part = {0};

    old.tally[TALLY_STEPS] = fold->step_totals.tally[TALLY_STEPS];
    old.tally[TALLY_RECORDS_EXPECTED] = fold->step_totals.tally[TALLY_RECORDS_EXPECTED];
    part.tally[TALLY_STEPS] = 1;
    part.tally[TALLY_RECORDS_EXPECTED] = MAX(old.tally[TALLY_RECORDS_EXPECTED], record->node_count);
    replace_in_both(fold, &old, &part);
}

static void change_other_job(struct fold *fold, int64_t job, const struct change *change)
{
    struct totals totals;

    job_load_totals(fold->store, job, &totals);
    fold->exact &= totals_replace(&totals, &change->before, &change->after);
    fold->save_job(fold->store, job, &totals);
}

static void change_other_step(struct fold *fold, int64_t job, int64_t step,
                              const struct change *change)
{
    struct totals totals;

    step_load_totals(fold->store, job, step, &totals);
    fold->exact &= totals_replace(&totals, &change->before, &change->after);
    step_save_totals(fold->store, job, step, &totals);
}

/* Carries a change to every step and job that the run touches, which now include the record's. */
static void spread(struct fold *fold, const struct change *change)
{
    struct statement *const members = SQL(
        fold->store, "SELECT job, step FROM run_steps WHERE family = ? AND run_id = ? ORDER BY job",
        fold->family, change->run_id);
    const struct totals *in_job = &nothing;
    const struct totals *in_step = &nothing;

    for (int64_t previous = 0; sql_row(members);) {
        const int64_t job = sql_int(members);
        const int64_t step = sql_int(members);
        if (job == fold->job)
            in_job = &change->before;
        else if (job != previous)
            change_other_job(fold, job, change);
        if (job == fold->job && step == fold->step)
            in_step = &change->before;
        else
            change_other_step(fold, job, step, change);
        previous = job;
    }
    fold->exact &= totals_replace(&fold->job_totals, in_job, &change->after);
    fold->exact &= totals_replace(&fold->step_totals, in_step, &change->after);
    if (in_step == &nothing)
        sql_run(SQL(fold->store,
                    "INSERT INTO run_steps (family, run_id, job, step) VALUES (?, ?, ?, ?)",
                    fold->family, change->run_id, fold->job, fold->step));
}

static void count_run(struct fold *fold, uint64_t run_id, const struct run *old,
                      const struct run *part)
{
    struct change change = {.run_id = (int64_t)run_id};
    struct run run;

    run_load(fold->store, fold->family, change.run_id, &run);
    run_share(&run, &change.before);
    fold->exact &= run_replace(&run, old, part);
    /* A run gets another id once a node sees that it has all of its ranks. */
    const bool gone = !part->value[RUN_SIZE] && !run.value[RUN_RANKS];
    if (gone)
        run = no_run;
    run_share(&run, &change.after);
    run_save(fold->store, fold->family, change.run_id, &run);
    spread(fold, &change);
    if (gone)
        run_forget(fold->store, fold->family, change.run_id);
}

static void count_runs(struct fold *fold, const Record__Node *old, const Record__Node *record)
{
    g_autofree struct run *old_parts = old ? runs_of_record(old) : NULL;
    g_autofree struct run *parts = runs_of_record(record);
    const size_t old_count = old ? old->n_runs : 0;
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (size_t i = 0; i < old_count; i++)
        g_hash_table_insert(unmatched, &old->runs[i]->id, &old_parts[i]);
    for (size_t i = 0; i < record->n_runs; i++) {
        const struct run *const before = g_hash_table_lookup(unmatched, &record->runs[i]->id);
        g_hash_table_remove(unmatched, &record->runs[i]->id);
        /* A snapshot mostly repeats what the last one said of a run. */
        if (!before || memcmp(before, &parts[i], sizeof *before) != 0)
            count_run(fold, record->runs[i]->id, before ? before : &no_run, &parts[i]);
    }
    for (size_t i = 0; i < old_count; i++)
        if (g_hash_table_remove(unmatched, &old->runs[i]->id)) {
            count_run(fold, old->runs[i]->id, &old_parts[i], &no_run);
            fold->exact = false;
        }
}

static bool count_record(struct store *store, int64_t job, const Record__Node *old,
                         const Record__Node *record)
{
    struct fold fold = {store,
                        family_of(store, job),
                        job,
                        step_number(record->step_id),
                        .exact = !old || old->node_count <= record->node_count,
                        .save_job = record->snapshot ? job_save_progress : job_save_totals};
    struct totals old_part = {0};
    struct totals part;

    job_load_totals(store, job, &fold.job_totals);
    step_load_totals(store, job, fold.step, &fold.step_totals);
    if (old)
        totals_of_record(&old_part, old);
    totals_of_record(&part, record);
    replace_in_both(&fold, &old_part, &part);
    count_step(&fold, record);
    count_runs(&fold, old, record);
    step_save_totals(store, job, fold.step, &fold.step_totals);
    fold.save_job(store, job, &fold.job_totals);
    return fold.exact;
}

void fold_record(struct store *store, int64_t job, const Record__Node *old,
                 const Record__Node *record)
{
    /* A new record is inexact only if a sum has hit its limit, where it would end up again.
     * A snapshot leaves behind only peaks, such as that of memory, and those did happen. */
    if (!count_record(store, job, old, record) && old && !old->snapshot)
        fold_afresh(store, job);
}

Record__Node *fold_load_record(struct store *store, int64_t row)
{
    struct statement *const select = SQL(store, "SELECT data FROM records WHERE id = ?", row);
    Record__Node *record = NULL;
    struct error error;
    size_t size;

    if (sql_row(select)) {
        const void *const blob = sql_blob(select, &size);
        if (!blob_unpack(blob, size, &record, &error))
            sql_fail(store, error.text);
        sql_stop(select);
    }
    return record;
}

void fold_delete_record(struct store *store, int64_t row)
{
    sql_run(SQL(store, "DELETE FROM records WHERE id = ?", row));
}

static void clear_job(struct store *store, int64_t job)
{
    sql_run(SQL(store, "DELETE FROM runs WHERE family = ?", job));
    sql_run(SQL(store, "DELETE FROM run_steps WHERE family = ?", job));
    sql_run(sql_bind_int(
        columns_bind_totals(sql_start(store, "UPDATE steps SET {set step totals} WHERE job = ?"),
                            &nothing),
        job));
    job_save_totals(store, job, &nothing);
}

static void refill_job(struct store *store, int64_t job)
{
    g_autoptr(GArray) rows = sql_values(SQL(store, "SELECT id FROM records WHERE job = ?", job));

    for (unsigned i = 0; i < rows->len; i++) {
        Record__Node *const record = fold_load_record(store, g_array_index(rows, int64_t, i));
        if (record)
            count_record(store, job, NULL, record);
        record_destroy(record);
    }
    sql_run(SQL(store, "DELETE FROM steps WHERE job = ? AND records = 0", job));
    /* A job's id stays taken while others keep their runs under it. */
    if (rows->len == 0 && !sql_value(SQL(store, "SELECT 1 FROM jobs WHERE family = ?", job))) {
        book_forget(store, job);
        sql_run(SQL(store, "DELETE FROM jobs WHERE id = ?", job));
    }
}

void fold_afresh(struct store *store, int64_t job)
{
    const int64_t family = family_of(store, job);
    g_autoptr(GArray) jobs =
        sql_values(SQL(store, "SELECT id FROM jobs WHERE id = ? OR family = ?", family, family));

    for (unsigned i = 0; i < jobs->len; i++)
        clear_job(store, g_array_index(jobs, int64_t, i));
    for (unsigned i = 0; i < jobs->len; i++)
        refill_job(store, g_array_index(jobs, int64_t, i));
}
