#include "pmpi/backend/thread.h"

#include <pthread.h>
#include <string.h>

#include "pmpi/backend/book.h"
#include "pmpi/backend/forget.h"
#include "pmpi/memory.h"

_Thread_local struct thread *this_thread;

static const char names[FUNCTION_COUNT][LEDGER_NAME_SIZE] = {"other",
#define X(name, kind) "MPI_" #name,
                                                             FUNCTIONS(X)
#undef X
};

const char *function_name(enum function function)
{
    return names[function];
}

static struct {
    struct thread *all;
    pthread_key_t key;
    const struct tick_words *tick_words; /* NULL if every call is timed */
    uint64_t tick_ns;                    /* 0 then */
    uint32_t overhead;
} threads;

static struct ledger_cell *create_cell(enum function function, unsigned size_class)
{
    struct ledger_entry *const entry = book_add_entry();

    if (!entry)
        return NULL;
    entry->cell.function = (uint16_t)function;
    entry->cell.size_class = (uint8_t)size_class;
    entry->cell.function_kind = (uint8_t)function_kind(function);
    memcpy(entry->cell.name, names[function], LEDGER_NAME_SIZE);
    book_finish_entry(entry, ENTRY_CELL);
    return &entry->cell;
}

struct ledger_cell *thread_add_cell(struct thread *thread, enum function function,
                                    unsigned size_class)
{
    struct ledger_cell *const cell = create_cell(function, size_class);

    if (cell)
        thread->size_classes[function] |= UINT64_C(1) << size_class;
    else
        book_note("too many threads and functions: some calls are listed as other");
    return thread->cells[function][size_class] = cell ? cell : thread->spill;
}

struct ledger_cell *thread_recall_cell(struct thread *thread, enum function function,
                                       uint64_t bytes)
{
    const uint64_t least = UINT64_C(1) << size_class_of(bytes) >> 1;
    struct recent_cell *const recent = &thread->recent[function];

    recent->least = least;
    recent->sizes = least + (least == 0);
    return recent->cell = thread_find_cell(thread, function, bytes);
}

/* The next new thread takes this state over, so memory follows the threads that are alive. */
static void release(void *state)
{
    struct thread *const thread = state;
    struct ledger_thread *const sheet = thread->timing.sheet;

    if (thread->timing.unsettled_end)
        timing_settle(&thread->timing);
    const uint64_t ns = sheet->mpi_ns > 0 ? (uint64_t)sheet->mpi_ns : 0;

    sheet->mpi_ns = 0;
    sheet->open_call = FN_NONE;
    sheet->earlier_ns += ns;
    if (ns > sheet->earlier_busiest_ns)
        sheet->earlier_busiest_ns = ns;
    thread->regions.depth = thread->regions.ignored = 0;
    this_thread = NULL;
    __atomic_clear(&thread->taken, __ATOMIC_RELEASE);
}

bool threads_start(const struct tick_words *tick_words, uint32_t overhead)
{
    threads.tick_words = tick_words;
    threads.tick_ns = tick_words ? tick_length() : 0;
    threads.overhead = overhead;
    return pthread_key_create(&threads.key, release) == 0;
}

static struct thread *create_thread(void)
{
    struct ledger_entry *const entry = book_add_entry();
    struct ledger_entry *const peers = book_add_entry();
    struct ledger_cell *const spill = create_cell(FN_NONE, 0);
    struct thread *const thread = entry && peers && spill ? memory_map(sizeof *thread) : NULL;

    if (!thread)
        return NULL;
    book_finish_entry(entry, ENTRY_THREAD);
    thread->timing.sheet = &entry->thread;
    thread->tick_words = threads.tick_words ? threads.tick_words : &tick_still;
    thread->spill = spill;
    book_finish_entry(peers, ENTRY_PEERS);
    thread->unknown_peer = thread->peer_room = peers->peers;
    thread->unknown_peer->rank = LEDGER_PEER_UNKNOWN;
    thread->peers_used = 1;
    thread->taken = true;
    thread->next = __atomic_load_n(&threads.all, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&threads.all, &thread->next, thread, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return thread;
}

struct thread *threads_first(void)
{
    return __atomic_load_n(&threads.all, __ATOMIC_ACQUIRE);
}

struct thread *thread_adopt(void)
{
    struct thread *thread = threads_first();

    while (thread && __atomic_test_and_set(&thread->taken, __ATOMIC_ACQUIRE))
        thread = thread->next;
    if (!thread && !(thread = create_thread())) {
        book_note("no room for one of its threads, whose calls are missing");
        return NULL;
    }
    if (thread->next) {
        forget_admit_thread();
        requests_share();
    }
    timing_start(&thread->timing, thread->timing.sheet, stopwatch_reset(&thread->watch),
                 threads.tick_ns, threads.overhead);
    thread->gate = GATE_SHUT;
    pthread_setspecific(threads.key, thread);
    this_thread = thread;
    return thread;
}
