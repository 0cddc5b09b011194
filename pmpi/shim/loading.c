#include "pmpi/shim/loading.h"

#include <limits.h>
#include <string.h>

#include "pmpi/shim/symbols.h"

/* Another library's constructor may call MPI before ours has run. */
static unsigned first_objects = UINT_MAX;

static struct object alias;
static uintptr_t aliased;

struct count {
    uintptr_t until;
    unsigned objects;
};

static bool count_object(const struct object *object, void *context)
{
    struct count *const count = context;
    const bool found = object_has(object, count->until);

    count->objects += !found;
    return found;
}

static unsigned objects_before(uintptr_t address)
{
    const uintptr_t library = __atomic_load_n(&aliased, __ATOMIC_ACQUIRE);
    struct count count = {library && object_has(&alias, address) ? library : address, 0};

    object_search(count_object, &count, &(struct object){0});
    return count.objects;
}

__attribute__((constructor)) static void count_first_objects(void)
{
    first_objects = objects_before(0);
}

bool came_with_program(uintptr_t address)
{
    return objects_before(address) < first_objects;
}

bool loaded_before(uintptr_t address, uintptr_t other)
{
    return objects_before(address) < objects_before(other);
}

void loaded_as(uintptr_t backend, uintptr_t library)
{
    if (object_at(backend, &alias))
        __atomic_store_n(&aliased, library, __ATOMIC_RELEASE);
}

/* An object that was loaded because another needs it has the name under which it is needed. */
static bool is_or_needs(const struct object *object, void *context)
{
    const struct object *const needed = context;
    const char *const names = symbols_of(object).names;

    for (const ElfW(Dyn) *entry = object->dynamic; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strcmp(basename(names + entry->d_un.d_val), basename(needed->path)) == 0)
            return true;
    return object->start == needed->start;
}

struct object loaded_by(const struct object *object)
{
    struct object root = *object;
    struct object first;

    while (object_search(is_or_needs, &root, &first) && first.start != root.start)
        root = first;
    return root;
}
