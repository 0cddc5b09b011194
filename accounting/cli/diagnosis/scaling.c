/* --explain for several jobs: how their time changes with their ranks. */
#include <string.h>

#include "accounting/cli/diagnosis/facts.h"
#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/prose.h"

#define ROW_FORMAT "%-10s %7s %8s %7s %7s %5s %7s  %s\n"

/* Below this, more ranks are no longer worth their cost. */
#define GOOD_SCALING 0.8

struct entry {
    const struct profile *profile;
    struct findings findings;
};

static bool is_timed(const struct entry *entry)
{
    return entry->findings.symptoms.measured && entry->findings.run_time > 0;
}

/* The fewest ranks first, and last the jobs with none. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *const a = left;
    const struct entry *const b = right;

    if (is_timed(a) != is_timed(b))
        return is_timed(a) ? -1 : 1;
    return (a->findings.run.count > b->findings.run.count) -
           (a->findings.run.count < b->findings.run.count);
}

static double speed_up(const struct entry *entry, const struct entry *base)
{
    return ratio(base->findings.run_time, entry->findings.run_time);
}

static double scaling(const struct entry *entry, const struct entry *base)
{
    return speed_up(entry, base) * ratio(base->findings.run.count, entry->findings.run.count);
}

static void write_entry(FILE *file, const struct entry *entry, const struct entry *base)
{
    const struct findings *const findings = &entry->findings;
    const char *const verdict = verdicts[findings->cause].name;

    if (!is_timed(entry)) {
        fprintf(file, ROW_FORMAT, entry->profile->id, "", "", "", "", "", "", verdict);
        return;
    }
    fprintf(file, ROW_FORMAT, entry->profile->id, phrase_number(findings->run.count).text,
            phrase_time((double)findings->run_time).text, phrase_ratio(speed_up(entry, base)).text,
            phrase_ratio(scaling(entry, base)).text, phrase_percent(findings->symptoms.mpi).text,
            facts_efficiency(&entry->profile->row.totals, TALLY_LOAD_BALANCE).text, verdict);
}

static void write_conclusion(FILE *file, const struct entry *entries, size_t count)
{
    const struct entry *best = entries;
    const struct entry *last = entries;
    bool one_program = true;

    for (const struct entry *entry = entries; entry < entries + count && is_timed(entry); entry++) {
        if (scaling(entry, entries) >= GOOD_SCALING)
            best = entry;
        one_program &=
            strcmp(entry->profile->row.totals.program, entries->profile->row.totals.program) == 0;
        last = entry;
    }
    if (!one_program)
        prose_item(file, sizeof "Note:", "Note", "these jobs ran different programs");
    else if (last->findings.run.count > entries->findings.run.count)
        prose_item(file, sizeof "Scaling:", "Scaling",
                   "if these jobs solved the same problem, it scales well (%.2f or more) %s %s.",
                   GOOD_SCALING, best == entries ? "no further than" : "up to",
                   phrase_count(best->findings.run.count, "rank").text);
}

void page_scaling(FILE *file, const GPtrArray *profiles)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(struct entry));

    for (unsigned i = 0; i < profiles->len; i++) {
        const struct entry entry = {profiles->pdata[i], findings_of(profiles->pdata[i])};
        g_array_append_val(sorted, entry);
    }
    g_array_sort(sorted, compare_entries);

    const struct entry *const entries = &g_array_index(sorted, struct entry, 0);
    fprintf(file, ROW_FORMAT, "JobID", "Ranks", "Time", "Speedup", "Scaling", "MPI", "Balance",
            "Verdict");
    for (unsigned i = 0; i < sorted->len; i++)
        write_entry(file, &entries[i], entries);
    fputc('\n', file);
    for (unsigned i = 0; i < sorted->len; i++) {
        g_autoptr(GPtrArray) caveats =
            facts_caveats(entries[i].profile, &entries[i].findings, false);
        prose_notes(file, caveats);
    }
    write_conclusion(file, entries, sorted->len);
}
