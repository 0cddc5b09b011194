#include "accounting/node/process.h"

#include "accounting/node/usage.h"
#include "common/clock.h"

#define LOOK_NS (300 * NS_PER_MS)

static bool read_ledger(const struct process *process, struct reading *reading, struct error *error)
{
    return reading_load(reading, process->ledger, process->end ? process->end : monotonic_ns(),
                        error);
}

static bool load(const struct process *process, struct roster *roster, struct reading *reading)
{
    struct error error;

    if (!read_ledger(process, reading, &error)) {
        roster_refuse(roster, roster_task(roster, process->task), error.text);
        return false;
    }
    const struct metrics usage = process->end ? process->usage : usage_of_process(process->pid);
    usage_raise(&reading->metrics, &usage, &reading->header.earlier);
    return true;
}

void process_enrol(const struct process *process, struct roster *roster, Record__Source source)
{
    struct reading reading;

    if (!load(process, roster, &reading))
        return;
    roster_add(roster, &reading, roster_task(roster, process->task), process->pid, source);
    reading_clear(&reading);
}

static void take_later(struct reading *copy, const struct reading *ledger, enum metric metric)
{
    if (metrics_has(&ledger->metrics, metric))
        metrics_set(&copy->metrics, metric, ledger->metrics.value[metric]);
}

/* The copy was made as MPI_Finalize began. The ledger knows how the rank ended, and is used in its
 * place if the rank has made calls since. */
static bool complete_copy(struct reading *copy, const struct reading *ledger)
{
    if (ledger->metrics.value[METRIC_CALLS] != copy->metrics.value[METRIC_CALLS])
        return false;
    copy->header.state = ledger->header.state;
    copy->last_call_ns = ledger->last_call_ns;
    take_later(copy, ledger, METRIC_FINALIZE_TIME);
    for (size_t i = 0; i < USAGE_COUNT; i++)
        take_later(copy, ledger, usage_metrics[i]);
    return true;
}

void process_enrol_copy(const struct process *process, struct roster *roster, struct reading *copy)
{
    struct reading ledger;

    if (!load(process, roster, &ledger))
        return;
    const bool same = complete_copy(copy, &ledger);
    roster_add(roster, same ? copy : &ledger, roster_task(roster, process->task), process->pid,
               same ? RECORD__SOURCE__PMIX : RECORD__SOURCE__LEDGER);
    reading_clear(&ledger);
}

bool processes_add_up(const struct processes *processes, struct metrics *totals)
{
    const uint64_t deadline = monotonic_ns() + LOOK_NS;
    const struct process *process;
    struct reading reading;
    struct error ignored; /* it is reported when the rank ends */

    LIST_FOREACH (process, processes, link) {
        if (monotonic_ns() > deadline)
            return false;
        if (process->ledger < 0 || !read_ledger(process, &reading, &ignored))
            continue;
        if (reading.header.state != LEDGER_STARTING)
            metrics_fold(totals, &reading.metrics);
        reading_clear(&reading);
    }
    return true;
}

struct roster *processes_snapshot(const struct processes *processes, const struct roster *roster)
{
    const uint64_t deadline = monotonic_ns() + LOOK_NS;
    struct roster *const snapshot = roster_copy(roster);
    const struct process *process;

    if (!snapshot)
        return NULL;
    LIST_FOREACH (process, processes, link) {
        if (monotonic_ns() > deadline) {
            roster_destroy(snapshot);
            return NULL;
        }
        if (process->ledger < 0)
            snapshot->tasks[process->task].usage = usage_of_process(process->pid);
        else
            process_enrol(process, snapshot,
                          process->end ? RECORD__SOURCE__LEDGER : RECORD__SOURCE__SNAPSHOT);
    }
    return snapshot;
}
