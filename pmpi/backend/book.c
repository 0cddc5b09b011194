#include "pmpi/backend/book.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/usage.h"
#include "pmix_hooks/publish.h"
#include "pmpi/courier.h"
#include "pmpi/memory.h"

/* What pthread_atfork calls. That itself is not in the shared libc. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);

struct ledger *book;
static struct usage earlier; /* see the ledger */

/* The seals let root read the file with no fear of it changing size. */
static int create_file(void)
{
    struct rlimit limit;

    /* Growing a file past this limit would kill the process with SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof *book)
        return -1;
    const int fd = (int)syscall(SYS_memfd_create, "mpiacct", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, sizeof *book) != 0 ||
                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

/* A forked child gets blank pages in place of its parent's ledger, and so reports nothing. */
static void disown(void)
{
    (void)mmap(book, sizeof *book, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
               -1, 0);
}

static void write_header(void)
{
    struct ledger_header *const header = &book->header;

    header->earlier = earlier = usage_of(RUSAGE_CHILDREN);
    header->magic = LEDGER_MAGIC;
    header->pid = (uint32_t)getpid();
    header->task = courier_task();
    header->init_start = monotonic_ns();
    header->token = header->init_start ^ (uint64_t)header->pid << 42;
    snprintf(header->program, sizeof header->program, "%s", program_invocation_short_name);
}

bool book_open(void)
{
    const int fd = create_file();
    void *const shared = mmap(NULL, sizeof *book, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    book = shared != MAP_FAILED ? shared : memory_map(sizeof *book);
    if (book) {
        /* A core dump would fill in every page. */
        madvise(book, sizeof *book, MADV_DONTDUMP);
        __register_atfork(NULL, NULL, disown, NULL);
        write_header();
    }
    if (shared != MAP_FAILED)
        courier_send(&(struct notice){0}, fd);
    else
        courier_note("no shared memory for its counters: is its file size limit under 5 MiB?");
    if (fd >= 0)
        close(fd);
    return book != NULL;
}

struct ledger_entry *book_add_entry(void)
{
    if (__atomic_load_n(&book->header.used, __ATOMIC_RELAXED) >= LEDGER_MAX_ENTRIES)
        return NULL;
    const uint32_t i = __atomic_fetch_add(&book->header.used, 1, __ATOMIC_RELAXED);
    return i < LEDGER_MAX_ENTRIES ? &book->entries[i] : NULL;
}

void book_finish_entry(struct ledger_entry *entry, enum ledger_entry_kind kind)
{
    __atomic_store_n(&entry->kind, kind, __ATOMIC_RELEASE);
}

enum weight { REMARK = 1, NOTE = 2 };

static void write_note(const char *reason, enum weight weight)
{
    static unsigned written;

    if (__atomic_load_n(&written, __ATOMIC_RELAXED) < weight &&
        __atomic_fetch_or(&written, weight, __ATOMIC_RELAXED) < weight)
        snprintf(book->header.note, sizeof book->header.note, "%s", reason);
}

void book_note(const char *reason)
{
    write_note(reason, NOTE);
}

void book_remark(const char *reason)
{
    write_note(reason, REMARK);
}

__attribute__((destructor)) void book_take_usage(void)
{
    if (book)
        book->header.usage = usage_since(earlier);
}

void book_publish(void)
{
    if (book->header.magic != LEDGER_MAGIC)
        return;
    book_take_usage();
    book->header.published = pmix_publish(book, ledger_size(&book->header));
}
