/* --html: a job on one web page. */
#include "accounting/cli/diagnosis/facts.h"
#include "accounting/cli/diagnosis/figures.h"
#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/html/markup.h"

enum { TOP_CALLS = 12 };

static void write_tiles(FILE *file, const struct profile *profile, const struct findings *findings)
{
    const struct totals *const totals = &profile->row.totals;
    const struct phrase ranks = phrase_number(totals->tally[TALLY_RANKS]);
    const struct phrase mpi = phrase_percent(findings->symptoms.mpi);
    const struct phrase sent = phrase_bytes((double)totals->metrics.value[METRIC_SENT]);
    const struct phrase balance = facts_efficiency(totals, TALLY_LOAD_BALANCE);
    const struct phrase parallel = facts_efficiency(totals, TALLY_PARALLEL_EFF);
    const struct tile tiles[] = {{"ranks", ranks.text},
                                 {"of the time in MPI", mpi.text},
                                 {"sent", sent.text},
                                 {"load balance", balance.text},
                                 {"parallel efficiency", parallel.text}};

    markup_tiles(file, tiles, G_N_ELEMENTS(tiles));
}

static void write_verdict(FILE *file, const struct profile *profile,
                          const struct findings *findings)
{
    const struct verdict *const verdict = &verdicts[findings->cause];
    g_autofree char *evidence = findings_evidence(findings, profile);
    g_autoptr(GPtrArray) caveats = facts_caveats(profile, findings, true);

    markup(
        file,
        "<div class='verdict%s'><h2>Verdict: %s</h2>\n<p>%s\n<p><b>What to try:</b> %s\n</div>\n",
        findings->cause == CAUSE_NONE ? " good" : "", verdict->name, evidence, verdict->advice);
    for (unsigned i = 0; i < caveats->len; i++)
        markup(file, "<p><b>Note:</b> %s</p>\n", (const char *)caveats->pdata[i]);
}

static void write_calls(FILE *file, const struct profile *profile)
{
    struct cell cells[CALL_COLUMNS];

    if (profile->calls->len == 0)
        return;
    for (size_t column = 0; column < CALL_COLUMNS; column++)
        cells[column] = (struct cell){call_headings[column], .is_name = column == 0};
    markup_section(file, "Top calls", "Over all ranks. The share is of the ranks' whole time.");
    markup_table_begin(file, cells, CALL_COLUMNS, "");
    for (unsigned i = 0; i < MIN(profile->calls->len, TOP_CALLS); i++) {
        const struct call_cells call = facts_of_call(profile, i);
        for (size_t column = 0; column < CALL_COLUMNS; column++)
            cells[column].text = call.cell[column].text;
        markup_table_row(file, cells, CALL_COLUMNS, call.share);
    }
    markup_table_end(file);
}

static void write_peers(FILE *file, const struct profile *profile, const struct rank_range *run)
{
    const struct matrix *const matrix =
        run->first ? g_hash_table_lookup(profile->matrices, &run->first->run) : NULL;

    if (matrix)
        figure_peers(file, matrix);
}

static void write_facts(FILE *file, const struct profile *profile, const struct findings *findings)
{
    g_autoptr(GArray) facts = facts_list(profile, findings);

    fputs("<h2>Details</h2>\n<dl>\n", file);
    for (unsigned i = 0; i < facts->len; i++) {
        const struct fact *const fact = &g_array_index(facts, struct fact, i);
        markup(file, "<dt>%s<dd>%s\n", fact->label, fact->text);
    }
    fputs("</dl>\n", file);
}

void page_html(FILE *file, const struct profile *profile)
{
    const struct findings findings = findings_of(profile);
    const char *const name = profile_field(profile, "JobName");
    g_autofree char *title = g_strdup_printf("%s %s%s%s", profile->row.step ? "Step" : "Job",
                                             profile->id, *name ? ": " : "", name);

    markup_begin(file, title, false);
    if (findings.symptoms.measured)
        write_tiles(file, profile, &findings);
    write_verdict(file, profile, &findings);
    if (findings.symptoms.measured) {
        figure_ranks(file, &findings.run);
        figure_traffic(file, &profile->traffic);
        write_calls(file, profile);
        figure_sizes(file, profile->sizes);
        write_peers(file, profile, &findings.run);
    }
    write_facts(file, profile, &findings);
    markup_end(file);
}
