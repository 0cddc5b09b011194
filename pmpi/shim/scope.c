#include "pmpi/shim/scope.h"

static void *find(const struct library *library, const char *name)
{
    /* dlsym tells RTLD_NEXT by its caller, so this must not become a tail call. */
    void *volatile address = dlsym(library->scope, name);
    return address;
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

bool scope_find(const char *name, const struct object *caller, struct library *library)
{
    struct object object;

    *library = (struct library){RTLD_NEXT, find};
    if (!dlsym)
        return false;
    if (find(library, name) || (caller && try_object(caller, name, library)))
        return true;
    /* The caller is not the code that was linked to MPI: it made a tail call, or is libffi. */
    for (unsigned i = 0; object_number(i, &object); i++)
        if (try_object(&object, name, library))
            return true;
    return false;
}
