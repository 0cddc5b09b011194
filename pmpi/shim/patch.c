#include "pmpi/shim/patch.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "pmpi/memory.h"

static bool forbidden;

/* What we change is read-only by now. Writing through /proc needs no change of protection, which
 * another thread could trip over, and fails without a signal. */
static bool overwrite(const void *address, const void *bytes, size_t size)
{
    const int memory = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    const bool written =
        memory >= 0 && pwrite(memory, bytes, size, (off_t)(uintptr_t)address) == (ssize_t)size;

    if (memory >= 0)
        close(memory);
    __atomic_store_n(&forbidden, !written, __ATOMIC_RELAXED);
    return written;
}

bool is_mpi_name(const char *name)
{
    return strncmp(name + (*name == 'P'), "MPI", 3) == 0;
}

bool patch_symbols(uintptr_t address,
                   bool (*edit)(const struct symbols *symbols, ElfW(Sym) * copy,
                                const void *context),
                   const void *context)
{
    struct object object;

    if (!object_at(address, &object))
        return false;
    const struct symbols symbols = symbols_of(&object);
    const size_t size = symbols_count(&symbols) * sizeof *symbols.table;
    ElfW(Sym) *const copy = memory_map(size);
    if (!copy)
        return false;
    const bool edited = edit(&symbols, memcpy(copy, symbols.table, size), context);
    const bool written = overwrite(symbols.table, copy, size);
    munmap(copy, size);
    return edited && written;
}

struct choice {
    bool (*wanted)(const char *name, const void *context);
    const void *context;
};

static bool withdraw(const struct symbols *symbols, ElfW(Sym) * copy, const void *context)
{
    const struct choice *const choice = context;

    for (size_t i = 0, count = symbols_count(symbols); i < count; i++) {
        const char *const name = symbols->names + copy[i].st_name;
        /* The loader passes over a symbol with no value. */
        if (is_mpi_name(name) && (!choice->wanted || choice->wanted(name, choice->context)))
            copy[i].st_value = 0;
    }
    return true;
}

bool patch_withdraw(bool (*wanted)(const char *name, const void *context), const void *context)
{
    return patch_symbols((uintptr_t)withdraw, withdraw, &(struct choice){wanted, context});
}

void patch_references(const struct object *object,
                      bool (*divert)(const struct object *object, const ElfW(Sym) * symbol,
                                     const char *name, void **target))
{
    const struct symbols symbols = symbols_of(object);
    struct object shim;
    void *target;

    if (__atomic_load_n(&forbidden, __ATOMIC_RELAXED) || !object_at((uintptr_t)withdraw, &shim))
        return;
    for (size_t list = 0; list < 2; list++)
        for (size_t r = 0; r < symbols.relocation_count[list]; r++) {
            const ElfW(Rela) *const relocation = &symbols.relocations[list][r];
            const ElfW(Sym) *const symbol = &symbols.table[ELF64_R_SYM(relocation->r_info)];
            const char *const name = symbols.names + symbol->st_name;
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            const uintptr_t *const slot = (uintptr_t *)(symbols.base + relocation->r_offset);
            if (is_mpi_name(name) && ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT &&
                object_has(&shim, *slot) && divert(object, symbol, name, &target))
                overwrite(slot, &target, sizeof target);
        }
}
