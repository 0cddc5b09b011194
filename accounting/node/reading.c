#include "accounting/node/reading.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* A private, aligned copy of a ledger's entries. */
struct entries {
    struct ledger_entry *list;
    size_t count;
};

struct thread_times {
    uint64_t total;
    uint64_t busiest;
};

static uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool is_cell(const struct ledger_entry *entry)
{
    return entry->kind == ENTRY_CELL;
}

/* Cells first, by name and size class. */
static int compare_entries(const void *a, const void *b)
{
    const struct ledger_entry *const x = a;
    const struct ledger_entry *const y = b;

    if (!is_cell(x) || !is_cell(y))
        return is_cell(y) - is_cell(x);
    const int order = strcmp(x->cell.name, y->cell.name);
    return order ? order : x->cell.size_class - y->cell.size_class;
}

static bool check_cells(const struct entries *entries, struct error *error)
{
    for (size_t i = 0; i < entries->count; i++) {
        struct ledger_cell *const cell = &entries->list[i].cell;
        if (!is_cell(&entries->list[i]))
            continue;
        cell->name[sizeof cell->name - 1] = '\0';
        if (cell->size_class >= SIZE_CLASSES || !*cell->name ||
            cell->name[strspn(cell->name, NAME_LETTERS)])
            return fail(error, "entry %zu of the ledger is malformed", i);
    }
    return true;
}

/* A call that never returned counts as a call with no bytes, up to the rank's end. */
static void count_open_call(struct reading *reading, const struct entries *entries,
                            uint32_t function, uint64_t ns)
{
    for (size_t i = 0; i < entries->count && is_cell(&entries->list[i]); i++) {
        struct ledger_cell *const cell = &entries->list[i].cell;
        if (cell->function != function)
            continue;
        cell->calls++;
        cell->measured_ns = metric_sum(cell->measured_ns, ns);
        if (ns >= reading->last_call_ns) {
            memcpy(reading->last_call, cell->name, sizeof reading->last_call);
            reading->last_call_ns = ns;
        }
        return;
    }
}

static struct thread_times read_threads(struct reading *reading, const struct entries *entries,
                                        uint64_t end)
{
    enum { MAX_OPEN_CALLS = 1024 }; /* each costs a search */
    struct thread_times times = {0};
    unsigned open_calls = 0;

    for (size_t i = 0; i < entries->count; i++) {
        const struct ledger_thread *const thread = &entries->list[i].thread;
        if (entries->list[i].kind != ENTRY_THREAD)
            continue;
        uint64_t ns = thread->mpi_ns > 0 ? (uint64_t)thread->mpi_ns : 0;
        if (thread->open_call && reading->header.state == LEDGER_RUNNING &&
            open_calls++ < MAX_OPEN_CALLS) {
            const uint64_t open_ns = elapsed(thread->counted_until, end);
            count_open_call(reading, entries, thread->open_call, open_ns);
            ns = metric_sum(ns, open_ns);
        }
        times.total = metric_sum(times.total, metric_sum(ns, thread->earlier_ns));
        times.busiest = greatest(times.busiest, greatest(ns, thread->earlier_busiest_ns));
        reading->sampled |= thread->sampled != 0;
    }
    return times;
}

/* The samples say how the time that was not measured divides among the cells, and the threads say
 * how much of it there is. */
static void spread_estimates(const struct entries *entries, uint64_t total_ns)
{
    uint64_t measured = 0;
    uint64_t estimated = 0;

    for (size_t i = 0; i < entries->count && is_cell(&entries->list[i]); i++) {
        measured = metric_sum(measured, entries->list[i].cell.measured_ns);
        estimated = metric_sum(estimated, entries->list[i].cell.estimated_ns);
    }
    const double scale = estimated ? (double)elapsed(measured, total_ns) / (double)estimated : 0;
    for (size_t i = 0; i < entries->count && is_cell(&entries->list[i]); i++) {
        struct ledger_cell *const cell = &entries->list[i].cell;
        const double share = (double)least(cell->estimated_ns, estimated) * scale;
        cell->measured_ns = metric_sum(cell->measured_ns, (uint64_t)share);
    }
}

static struct call_row row_of(const struct ledger_cell *cell, bool internal_known)
{
    struct call_row row = {.call = RECORD__CALL__INIT};
    Record__Call *const call = &row.call;

    memcpy(row.name, cell->name, sizeof row.name);
    call->size_class = cell->size_class;
    call->calls = cell->calls;
    call->sent = metric_sum(cell->sent, 0);
    call->received = metric_sum(cell->received, 0);
    call->messages = metric_sum(cell->messages, 0);
    call->time_ns = cell->measured_ns;
    call->has_least_ns = call->has_greatest_ns = cell->greatest_ns > 0;
    call->least_ns = metric_sum(cell->least_ns, 0);
    call->greatest_ns = metric_sum(cell->greatest_ns, 0);
    call->has_sampled = call->sampled = cell->estimated_ns > 0;
    if (internal_known && cell->function_kind == FUNCTION_COLLECTIVE) {
        call->has_internal_sent = call->has_internal_messages = true;
        call->internal_sent = metric_sum(cell->internal_sent, 0);
        call->internal_messages = metric_sum(cell->internal_messages, 0);
    }
    call->has_file_io = call->file_io = cell->function_kind == FUNCTION_FILE;
    return row;
}

/* One row from the cells of all threads. */
static void merge_cells(struct calls *calls, const struct entries *entries, bool internal_known)
{
    for (size_t i = 0; i < entries->count && is_cell(&entries->list[i]); i++) {
        const struct call_row row = row_of(&entries->list[i].cell, internal_known);
        struct call_row *const last = &calls->rows[calls->count - (calls->count > 0)];
        if (calls->count == 0 || call_row_compare(last, &row) != 0) {
            calls->rows[calls->count++] = row;
            continue;
        }
        const uint64_t wrapped_sum = last->call.calls + row.call.calls;
        record_fold_call(&last->call, &row.call);
        last->call.calls = wrapped_sum;
    }
}

static bool is_empty(const Record__Call *call)
{
    return !call->calls && !call->sent && !call->received && !call->messages;
}

/* A row is empty if its receives have all moved to other size classes. Its time follows them, to
 * the function's busiest row. */
static void drop_empty_rows(struct calls *calls)
{
    size_t kept = 0;

    for (size_t first = 0, next = 0; first < calls->count; first = next) {
        const struct call_row function = calls->rows[first];
        Record__Call *busiest = NULL;
        Record__Call stray = RECORD__CALL__INIT;
        for (; next < calls->count && strcmp(calls->rows[next].name, function.name) == 0; next++) {
            struct call_row row = calls->rows[next];
            if (row.call.calls > METRIC_MAX)
                row.call.calls = 0;
            if (is_empty(&row.call)) {
                record_fold_call(&stray, &row.call);
                continue;
            }
            calls->rows[kept] = row;
            if (!busiest || row.call.calls > busiest->calls)
                busiest = &calls->rows[kept].call;
            kept++;
        }
        if (busiest)
            record_fold_call(busiest, &stray);
    }
    calls->count = kept;
}

static void add_up(struct reading *reading, const struct entries *entries, uint64_t mpi_ns)
{
    static const enum metric counted[] = {METRIC_CALLS,       METRIC_SENT,
                                          METRIC_RECEIVED,    METRIC_MESSAGES,
                                          METRIC_FILE_READ,   METRIC_SENT_COLLECTIVE,
                                          METRIC_FILE_WRITTEN};
    struct metrics *const metrics = &reading->metrics;
    uint64_t file_ns = 0;

    for (size_t i = 0; i < sizeof counted / sizeof *counted; i++)
        metrics_set(metrics, counted[i], 0);
    for (size_t i = 0; i < reading->calls.count; i++) {
        const Record__Call *const call = &reading->calls.rows[i].call;
        metrics_add(metrics, METRIC_CALLS, call->calls);
        metrics_add(metrics, METRIC_MESSAGES, call->messages);
        metrics_add(metrics, call->file_io ? METRIC_FILE_WRITTEN : METRIC_SENT, call->sent);
        metrics_add(metrics, call->file_io ? METRIC_FILE_READ : METRIC_RECEIVED, call->received);
        if (reading->header.internal_known) {
            metrics_add(metrics, METRIC_SENT_INTERNAL, call->internal_sent);
            metrics_add(metrics, METRIC_MESSAGES_INTERNAL, call->internal_messages);
        }
        file_ns = metric_sum(file_ns, call->file_io ? call->time_ns : 0);
    }
    for (size_t i = 0; i < entries->count && is_cell(&entries->list[i]); i++)
        if (entries->list[i].cell.function_kind == FUNCTION_COLLECTIVE)
            metrics_add(metrics, METRIC_SENT_COLLECTIVE, entries->list[i].cell.sent);
    metrics_set(metrics, METRIC_MPI_TIME, mpi_ns / NS_PER_US);
    metrics_set(metrics, METRIC_MPIIO_TIME, least(file_ns, mpi_ns) / NS_PER_US);
}

static bool read_entries(struct reading *reading, const struct entries *entries, uint64_t end,
                         struct error *error)
{
    const struct ledger_header *const header = &reading->header;
    const uint64_t window = elapsed(header->window_start, end);

    if (!check_cells(entries, error))
        return false;
    reading->calls.rows = calloc(entries->count + 1, sizeof *reading->calls.rows);
    if (!reading->calls.rows)
        return fail(error, "out of memory");
    qsort(entries->list, entries->count, sizeof *entries->list, compare_entries);

    const struct thread_times times = read_threads(reading, entries, end);
    spread_estimates(entries, times.total);
    merge_cells(&reading->calls, entries, header->internal_known);
    drop_empty_rows(&reading->calls);
    add_up(reading, entries, least(header->concurrent ? times.busiest : times.total, window));
    metrics_set(&reading->metrics, METRIC_WINDOW, window / NS_PER_US);
    return true;
}

static void read_header(struct reading *reading)
{
    struct ledger_header *const header = &reading->header;
    struct metrics *const metrics = &reading->metrics;

    header->program[sizeof header->program - 1] = '\0';
    header->library[sizeof header->library - 1] = '\0';
    header->cpus[sizeof header->cpus - 1] = '\0';
    header->no_internal[sizeof header->no_internal - 1] = '\0';
    header->note[sizeof header->note - 1] = '\0';
    metrics_set(metrics, METRIC_INIT_TIME,
                elapsed(header->init_start, header->window_start) / NS_PER_US);
    if (header->state == LEDGER_FINISHED)
        metrics_set(metrics, METRIC_FINALIZE_TIME,
                    elapsed(header->window_end, header->finalize_end) / NS_PER_US);
    for (size_t i = 0; header->usage.value[USAGE_PEAK] > 0 && i < USAGE_COUNT; i++)
        metrics_set(metrics, usage_metrics[i], header->usage.value[i]);
}

/* The cells are read in an order of their own, and the rest in the ledger's. */
static bool read_all(struct reading *reading, const struct entries *entries, const void *bytes,
                     uint64_t end, struct error *error)
{
    memcpy(entries->list, bytes, entries->count * sizeof *entries->list);
    if (!read_entries(reading, entries, end, error))
        return false;
    memcpy(entries->list, bytes, entries->count * sizeof *entries->list);
    peers_read(&reading->peers, entries->list, entries->count);
    return regions_read(&reading->regions, &reading->header, entries->list, entries->count,
                        &reading->metrics, end, reading->sampled) ||
           fail(error, "out of memory");
}

bool reading_parse(struct reading *reading, const void *bytes, size_t size, uint64_t end,
                   struct error *error)
{
    struct ledger_header *const header = &reading->header;

    *reading = (struct reading){0};
    if (size < offsetof(struct ledger, entries))
        return fail(error, "the ledger is cut short");
    memcpy(header, bytes, sizeof *header);
    if (header->magic != LEDGER_MAGIC)
        return fail(error, "the ledger is from another version of mpiacct");
    if (header->state > LEDGER_FINISHED || (header->size > 0 && header->rank >= header->size))
        return fail(error, "the ledger's header is malformed");
    read_header(reading);
    if (header->state == LEDGER_FINALIZING)
        reading->last_call_ns = elapsed(header->window_end, end);

    /* A running rank may have added entries since its size was taken. */
    struct entries entries = {
        .count = least(ledger_entry_count(header),
                       (size - offsetof(struct ledger, entries)) / sizeof *entries.list)};
    entries.list = aligned_alloc(sizeof *entries.list, (entries.count + 1) * sizeof *entries.list);
    if (!entries.list)
        return fail(error, "out of memory");
    const bool ok =
        read_all(reading, &entries, (const char *)bytes + offsetof(struct ledger, entries),
                 header->state >= LEDGER_FINALIZING ? header->window_end : end, error);
    free(entries.list);
    if (!ok)
        reading_clear(reading);
    return ok;
}

bool reading_is_safe(int fd)
{
    const int needed = F_SEAL_SHRINK | F_SEAL_GROW;
    const int seals = fcntl(fd, F_GET_SEALS); /* fails on all but memory files */
    struct stat status;

    return seals >= 0 && (seals & needed) == needed && fstat(fd, &status) == 0 &&
           status.st_size == sizeof(struct ledger);
}

bool reading_load(struct reading *reading, int fd, uint64_t end, struct error *error)
{
    struct ledger_header header;

    if (pread(fd, &header, sizeof header, 0) != sizeof header)
        return fail(error, "cannot read the ledger: %m");
    const size_t size = ledger_size(&header);
    void *const bytes = malloc(size);
    const bool ok = bytes && pread(fd, bytes, size, 0) == (ssize_t)size
                        ? reading_parse(reading, bytes, size, end, error)
                        : fail(error, "cannot read the ledger: %m");
    free(bytes);
    return ok;
}

void reading_clear(struct reading *reading)
{
    calls_clear(&reading->calls);
    regions_clear(&reading->regions);
    peers_clear(&reading->peers);
}
