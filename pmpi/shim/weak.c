#include "pmpi/shim/weak.h"

#include <errno.h>

#include "pmpi/shim/patch.h"
#include "pmpi/shim/scope.h"

static bool is_weak(const ElfW(Sym) * symbol)
{
    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF;
}

static bool is_weak_mpi(const struct symbols *symbols, size_t i)
{
    return is_weak(&symbols->table[i]) && is_mpi_name(symbols->names + symbols->table[i].st_name);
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

static bool is_unsatisfied(const struct object *object, const ElfW(Sym) * symbol, const char *name,
                           void **target)
{
    struct library library;

    *target = NULL;
    if (!is_weak(symbol))
        return false;
    if (!scope_of(object, name, &library) && !scope_guess(name, NULL, &library))
        return true;
    scope_release(&library);
    return false;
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
        patch_references(&object, is_unsatisfied);
        scope_forget_errors();
    }
    errno = saved_errno;
}
