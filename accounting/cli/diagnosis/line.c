/* --summary: the one line at the end of srun and of mpiacct-run. */
#include <string.h>

#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/phrase.h"
#include "accounting/cli/progress.h"

static void write_figures(FILE *file, const struct totals *totals)
{
    const uint64_t ranks = totals->tally[TALLY_RANKS];
    const uint64_t missing = totals->tally[TALLY_RANKS_MISSING];
    double figure;

    if (missing > 0)
        fprintf(file, "%s of ", phrase_number(ranks).text);
    fputs(phrase_count(metric_sum(ranks, missing), "rank").text, file);
    if (totals_mpi_percent(totals, &figure))
        fprintf(file, ", %s%s in MPI", totals->tally[TALLY_SAMPLED] > 0 ? "~" : "",
                phrase_percent(figure / 100).text);
    if (metrics_has(&totals->metrics, METRIC_SENT))
        fprintf(file, ", %s sent", phrase_bytes((double)totals->metrics.value[METRIC_SENT]).text);
    if (totals_efficiency(totals, TALLY_LOAD_BALANCE, &figure))
        fprintf(file, ", balance %.2f", figure);
}

static void write_db(FILE *file, const char *db)
{
    g_autofree char *quoted = g_shell_quote(db);
    const bool plain = !db[strspn(db, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "./_-")];

    fprintf(file, " --db %s", plain ? db : quoted);
}

void page_line(FILE *file, const struct profile *profile, const char *db)
{
    const struct row *const row = &profile->row;

    fputs("mpiacct: ", file);
    if (row->totals.tally[TALLY_RANKS] > 0)
        write_figures(file, &row->totals);
    else
        fputs("no MPI rank was counted", file);
    if (totals_partial(&row->totals))
        fputs(progress_is_running(row->job, row->step) ? " (so far)" : " (partial)", file);
    fputs("; more: mpiacct", file);
    if (db)
        write_db(file, db);
    fprintf(file, " -j %s --explain\n", profile->id);
}

/* Until slurmdbd has said that the components belong together, each lacks the others' ranks, and
 * has a balance of its own. */
void page_line_of_parts(FILE *file, const GPtrArray *profiles)
{
    struct profile whole = *(const struct profile *)profiles->pdata[0];
    uint64_t *const tally = whole.row.totals.tally;
    const uint64_t missing = tally[TALLY_RANKS_MISSING];
    const uint64_t first_ranks = tally[TALLY_RANKS];

    for (unsigned i = 1; i < profiles->len; i++)
        totals_add(&whole.row.totals, &((const struct profile *)profiles->pdata[i])->row.totals);
    if (profiles->len > 1 && missing > 0) {
        tally[TALLY_RANKS_MISSING] = missing - MIN(missing, tally[TALLY_RANKS] - first_ranks);
        tally[TALLY_RUN_WEIGHT] = 0;
    }
    page_line(file, &whole, NULL);
}
