#include "pmpi/shim/scope.h"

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

static bool try_object(const struct object *object, const char *name, struct library *library)
{
    if (!*object->path || object_has(object, (uintptr_t)find))
        return false;
    library->scope = dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD);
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

bool scope_find(const char *name, const struct object *caller, struct library *library)
{
    struct object object;

    *library = scope_after_shim();
    if (!dlsym)
        return library->find(library, name) != NULL;
    if (find(library, name) || (caller && try_object(caller, name, library)))
        return true;
    /* The caller is not the code that was linked to MPI: it made a tail call, or is libffi. */
    for (unsigned i = 0; object_number(i, &object); i++)
        if (try_object(&object, name, library))
            return true;
    return false;
}

void scope_forget_errors(void)
{
    if (dlerror)
        dlerror();
}
