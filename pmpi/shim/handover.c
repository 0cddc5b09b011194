#include "pmpi/shim/handover.h"

#include <stdio.h>

#include "common/ledger.h"
#include "pmpi/shim/loading.h"
#include "pmpi/shim/patch.h"
#include "pmpi/shim/scope.h"

struct binding {
    const struct object *library;
    const struct backend *backend;
    bool both_names; /* else PMPI_X stays, for backtraces to show */
};

static bool redirect(const struct symbols *symbols, ElfW(Sym) * copy, const char *name,
                     void *function)
{
    const ElfW(Sym) *const symbol = symbols_find(symbols, name);

    if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return false;
    copy[symbol - symbols->table].st_value = (uintptr_t)function - symbols->base;
    return true;
}

/* Returns whether all calls will reach the wrappers with no help from the shim. */
static bool redirect_all(const struct symbols *symbols, ElfW(Sym) * copy, const void *context)
{
    const struct binding *const binding = context;
    char name[LEDGER_NAME_SIZE];
    bool whole = true;

    for (size_t i = 0; i < binding->backend->wrapper_count; i++) {
        const struct wrapper *const wrapper = &binding->backend->wrappers[i];
        /* Where the wrapper calls a tool, that tool must get the library's own function. */
        if (!object_has(binding->library, (uintptr_t)*wrapper->real)) {
            whole &= !*wrapper->real;
            continue;
        }
        redirect(symbols, copy, wrapper->name, wrapper->function);
        snprintf(name, sizeof name, "P%s", wrapper->name);
        whole &= binding->both_names && redirect(symbols, copy, name, wrapper->function);
    }
    return whole;
}

static bool find_own(const struct object *object, const ElfW(Sym) * symbol, const char *name,
                     void **target)
{
    struct library library;

    (void)symbol;
    if (!scope_of(object, name, &library))
        return false;
    *target = library.find(&library, name);
    scope_release(&library);
    return true;
}

void handover_object(const struct object *object)
{
    patch_references(object, find_own);
}

bool handover(const struct object *library, const struct backend *backend, bool has_tool)
{
    const bool linked = came_with_program(library->start);
    const struct binding binding = {library, backend, has_tool || !linked};
    const bool whole = !backend || patch_symbols(library->start, redirect_all, &binding);
    struct object other;

    if (linked || !whole || !patch_withdraw(NULL, NULL))
        return false;
    for (unsigned i = 0; object_number(i, &other); i++)
        handover_object(&other);
    return true;
}
