#include "pmpi/shim/weak.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "pmpi/shim/scope.h"
#include "pmpi/shim/symbols.h"

/* What we clear is read-only by now. Writing through /proc needs no change of protection, which
 * another thread could trip over, and fails without a signal. */
static int memory = -1;

static void clear(const void *address, size_t size)
{
    static const ElfW(Sym) zeros;

    if (memory < 0)
        memory = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    if (pwrite(memory, &zeros, size, (off_t)(uintptr_t)address) < 0)
        return; /* the reference stays, and a call through it returns an error */
}

void weak_finish(void)
{
    if (memory >= 0)
        close(memory);
    memory = -1;
}

void weak_withdraw(const char *name)
{
    static struct symbols own;
    struct object shim;

    if (!own.table && object_at((uintptr_t)clear, &shim))
        own = symbols_of(&shim);
    /* The loader passes over a symbol with no value. */
    const ElfW(Sym) *const symbol = symbols_find(&own, name);
    if (symbol)
        clear(&symbol->st_value, sizeof symbol->st_value);
}

static bool is_weak_mpi(const struct symbols *symbols, size_t i)
{
    const ElfW(Sym) *const symbol = &symbols->table[i];
    const char *const name = symbols->names + symbol->st_name;

    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
           strncmp(name + (*name == 'P'), "MPI", 3) == 0;
}

static bool has_weak_mpi(const struct symbols *symbols)
{
    for (size_t i = 1; i < symbols_first_own(symbols); i++)
        if (is_weak_mpi(symbols, i))
            return true;
    return false;
}

static void clear_in(const struct object *object, const struct symbols *symbols)
{
    struct library library;
    struct object shim;

    /* Testing a function's address takes a relocation for data. */
    for (size_t r = 0; r < symbols->relocation_count[0]; r++) {
        const ElfW(Rela) *const relocation = &symbols->relocations[0][r];
        const size_t i = ELF64_R_SYM(relocation->r_info);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const uintptr_t *const slot = (uintptr_t *)(symbols->base + relocation->r_offset);
        if (i != STN_UNDEF && is_weak_mpi(symbols, i) && object_at(*slot, &shim) &&
            object_has(&shim, (uintptr_t)clear) &&
            !scope_find(symbols->names + symbols->table[i].st_name, object, &library))
            clear(slot, sizeof *slot);
    }
}

static bool uses_weak_mpi(const struct object *object, void *skip)
{
    const struct symbols symbols = symbols_of(object);
    return has_weak_mpi(&symbols) && (*(unsigned *)skip)-- == 0;
}

__attribute__((constructor)) void weak_clear_references(void)
{
    const int saved_errno = errno;
    struct object object;

    /* The search holds the loader's lock, so each find is dealt with outside it. */
    for (unsigned done = 0, skip = 0; object_search(uses_weak_mpi, &skip, &object); skip = ++done) {
        const struct symbols symbols = symbols_of(&object);
        clear_in(&object, &symbols);
        scope_forget_errors();
    }
    weak_finish();
    errno = saved_errno;
}
