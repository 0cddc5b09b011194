#include "pmpi/shim/scope.h"

#include "pmpi/shim/loading.h"
#include "pmpi/shim/symbols.h"

static void *find(const struct library *library, const char *name)
{
    /* dlsym tells RTLD_NEXT by its caller, so this must not become a tail call. */
    void *volatile address = dlsym(library->scope, name);
    return address;
}

struct wanted {
    const char *name;
    bool past_shim;
    void *address;
};

static bool defines(const struct object *object, void *context)
{
    struct wanted *const wanted = context;

    if (!wanted->past_shim) {
        wanted->past_shim = object_has(object, (uintptr_t)find);
        return false;
    }
    const struct symbols symbols = symbols_of(object);
    const ElfW(Sym) *const symbol = symbols_find(&symbols, wanted->name);
    if (symbol) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        wanted->address = (void *)(object->base + symbol->st_value);
    return symbol != NULL;
}

void *scope_next(const char *name)
{
    struct wanted wanted = {.name = name};
    struct object object;

    object_search(defines, &wanted, &object);
    return wanted.address;
}

/* A process with no libdl has only the global scope. */
static void *find_without_libdl(const struct library *library, const char *name)
{
    (void)library;
    return scope_next(name);
}

bool scope_within(const struct object *object, const char *name, struct library *library)
{
    if (!dlsym || !*object->path || object_has(object, (uintptr_t)find))
        return false;
    *library = (struct library){dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD), find};
    if (!library->scope)
        return false;
    if (find(library, name))
        return true;
    dlclose(library->scope);
    return false;
}

struct library scope_after_shim(void)
{
    return (struct library){RTLD_NEXT, dlsym ? find : find_without_libdl};
}

bool scope_of(const struct object *object, const char *name, struct library *library)
{
    const struct library everywhere = scope_after_shim();
    const uintptr_t global = (uintptr_t)everywhere.find(&everywhere, name);

    if (object && !(global && came_with_program(global))) {
        const struct object module = loaded_by(object);
        if (!(global && loaded_before(global, module.start)) &&
            scope_within(&module, name, library))
            return true;
    }
    *library = everywhere;
    return global != 0;
}

bool scope_guess(const char *name, bool (*likely)(const struct library *library),
                 struct library *library)
{
    struct object object;

    for (unsigned i = 0; object_number(i, &object); i++) {
        if (!scope_within(&object, name, library))
            continue;
        if (!likely || likely(library))
            return true;
        scope_release(library);
    }
    return false;
}

void scope_release(const struct library *library)
{
    if (library->scope != RTLD_NEXT)
        dlclose(library->scope);
}

void scope_forget_errors(void)
{
    if (dlerror)
        dlerror();
}
