/* --explain for one job: a page like seff's, which ends with the likely cause. */
#include "accounting/cli/diagnosis/facts.h"
#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/prose.h"

enum { FACT_INDENT = 26, VERDICT_INDENT = 14, TOP_CALLS = 5 };

#define CALL_FORMAT "  %-28s %7s %10s %15s %11s\n"

static void write_calls(FILE *file, const struct profile *profile)
{
    const char *const *const heading = call_headings;

    if (profile->calls->len == 0)
        return;
    fprintf(file, "\nTop calls, over all ranks:\n" CALL_FORMAT, heading[0], heading[1], heading[2],
            heading[3], heading[4]);
    for (unsigned i = 0; i < MIN(profile->calls->len, TOP_CALLS); i++) {
        const struct call_cells call = facts_of_call(profile, i);
        fprintf(file, CALL_FORMAT, call.cell[0].text, call.cell[1].text, call.cell[2].text,
                call.cell[3].text, call.cell[4].text);
    }
}

void page_explain(FILE *file, const struct profile *profile)
{
    const struct findings findings = findings_of(profile);
    g_autoptr(GArray) facts = facts_list(profile, &findings);
    g_autoptr(GPtrArray) caveats = facts_caveats(profile, &findings, true);
    g_autofree char *evidence = findings_evidence(&findings, profile);

    for (unsigned i = 0; i < facts->len; i++) {
        const struct fact *const fact = &g_array_index(facts, struct fact, i);
        prose_item(file, FACT_INDENT, fact->label, "%s", fact->text);
    }
    write_calls(file, profile);
    if (caveats->len > 0)
        fputc('\n', file);
    prose_notes(file, caveats);
    fputc('\n', file);
    prose_item(file, VERDICT_INDENT, "Verdict", "%s", verdicts[findings.cause].name);
    prose_item(file, VERDICT_INDENT, "Why", "%s", evidence);
    prose_item(file, VERDICT_INDENT, "What to try", "%s", verdicts[findings.cause].advice);
}
