#include "pmpi/shim/scope.h"

#include "pmpi/shim/symbols.h"

static void *find(const struct library *library, const char *name)
{
    /* dlsym tells RTLD_NEXT by its caller, so this must not become a tail call. */
    void *volatile address = dlsym(library->scope, name);
    return address;
}

static bool defines(const struct object *object, void *name)
{
    const struct symbols symbols = symbols_of(object);
    return *object->path && !object_has(object, (uintptr_t)find) && symbols_find(&symbols, name);
}

/* A process with no libdl has only the global scope. */
static void *find_without_libdl(const struct library *library, const char *name)
{
    struct object object;

    (void)library;
    if (!object_search(defines, (void *)name, &object))
        return NULL;
    const struct symbols symbols = symbols_of(&object);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (void *)(object.base + symbols_find(&symbols, name)->st_value);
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
