#include "pmpi/shim/weak.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pmpi/shim/scope.h"
#include "pmpi/shim/symbols.h"

/* What we clear is read-only by now. Writing through /proc needs no change of protection, which
 * another thread could trip over, and fails without a signal. */
static void overwrite(const void *address, const void *bytes, size_t size)
{
    const int memory = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);

    if (memory < 0)
        return; /* the reference stays, and a call through it returns an error */
    const ssize_t written = pwrite(memory, bytes, size, (off_t)(uintptr_t)address);
    (void)written;
    close(memory);
}

static bool is_mpi(const char *name)
{
    return strncmp(name + (*name == 'P'), "MPI", 3) == 0;
}

void weak_withdraw(bool (*is_missing)(const char *name, const void *context), const void *context)
{
    struct object shim;

    if (!object_at((uintptr_t)overwrite, &shim))
        return;
    const struct symbols own = symbols_of(&shim);
    const size_t count = symbols_count(&own);
    ElfW(Sym) *const table = calloc(count + 1, sizeof *table);
    if (!table)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *const name = own.names + own.table[i].st_name;
        table[i] = own.table[i];
        /* The loader passes over a symbol with no value. */
        if (is_mpi(name) && is_missing(name, context))
            table[i].st_value = 0;
    }
    overwrite(own.table, table, count * sizeof *table);
    free(table);
}

static bool is_weak_mpi(const struct symbols *symbols, size_t i)
{
    const ElfW(Sym) *const symbol = &symbols->table[i];

    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
           is_mpi(symbols->names + symbol->st_name);
}

/* Where an object exports nothing, only its relocations tell which symbols it has. */
static bool has_weak_mpi(const struct symbols *symbols)
{
    const size_t imports = symbols_first_own(symbols);

    for (size_t i = 1; i < imports; i++)
        if (is_weak_mpi(symbols, i))
            return true;
    for (size_t r = 0; imports == 1 && r < symbols->relocation_count[0]; r++)
        if (is_weak_mpi(symbols, ELF64_R_SYM(symbols->relocations[0][r].r_info)))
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
            object_has(&shim, (uintptr_t)overwrite) &&
            !scope_find(symbols->names + symbols->table[i].st_name, object, &library))
            overwrite(slot, &(uintptr_t){0}, sizeof *slot);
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
    errno = saved_errno;
}
