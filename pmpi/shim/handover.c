#include "pmpi/shim/handover.h"

#include <stdio.h>

#include "common/ledger.h"
#include "pmpi/shim/patch.h"
#include "pmpi/shim/scope.h"

struct binding {
    const struct library *library;
    const struct object *object;
    const struct backend *backend;
};

/* The objects that came with the program. */
static unsigned first_objects;

static bool count_object(const struct object *object, void *count)
{
    (void)object;
    ++*(unsigned *)count;
    return false;
}

__attribute__((constructor)) static void count_first_objects(void)
{
    object_search(count_object, &first_objects, &(struct object){0});
}

static bool came_with_program(const struct object *object)
{
    struct object other;

    for (unsigned i = 0; i < first_objects && object_number(i, &other); i++)
        if (other.start == object->start)
            return true;
    return false;
}

static bool has_tool(const struct binding *binding, const struct wrapper *wrapper)
{
    const struct library *const library = binding->library;
    return !object_has(binding->object, (uintptr_t)library->find(library, wrapper->name));
}

/* The change costs each rank its own copy of the library's symbols, which most can do without. */
static bool is_needed(const struct binding *binding)
{
    if (binding->library->scope != RTLD_NEXT || !came_with_program(binding->object))
        return true;
    for (size_t i = 0; i < binding->backend->wrapper_count; i++)
        if (*binding->backend->wrappers[i].real &&
            has_tool(binding, &binding->backend->wrappers[i]))
            return true;
    return false;
}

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
        if (!object_has(binding->object, (uintptr_t)*wrapper->real)) {
            whole &= !*wrapper->real;
            continue;
        }
        redirect(symbols, copy, wrapper->name, wrapper->function);
        /* A backtrace needs one of the two names, so we take both only if we must. */
        if (binding->library->scope == RTLD_NEXT && !has_tool(binding, wrapper))
            continue;
        snprintf(name, sizeof name, "P%s", wrapper->name);
        whole &= redirect(symbols, copy, name, wrapper->function);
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

bool handover(const struct library *library, const struct object *object,
              const struct backend *backend)
{
    const struct binding binding = {library, object, backend};
    struct object other;
    const bool whole =
        !backend || (is_needed(&binding) && patch_symbols(object->start, redirect_all, &binding));

    if (!whole || library->scope == RTLD_NEXT || !patch_withdraw(NULL, NULL))
        return false;
    for (unsigned i = 0; object_number(i, &other); i++)
        handover_object(&other);
    return true;
}
