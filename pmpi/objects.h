/* The executable and the shared libraries that are loaded. Part of the shim and the back ends. */
#ifndef MPIACCT_PMPI_OBJECTS_H
#define MPIACCT_PMPI_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

struct object {
    uintptr_t start;
    uintptr_t end;
    uintptr_t base;
    const void *dynamic; /* its dynamic section, or NULL */
    const char *path;    /* empty for the executable */
};

static inline bool object_has(const struct object *object, uintptr_t address)
{
    return address >= object->start && address < object->end;
}

/* The first object, in the loader's order, for which matches is true. That runs under the loader's
 * lock, so it must not call dlopen or dlsym. */
bool object_search(bool (*matches)(const struct object *object, void *context), void *context,
                   struct object *object);

bool object_at(uintptr_t address, struct object *object);

/* The object with this place in the loader's list. */
bool object_number(unsigned number, struct object *object);

/* A verdict on each of the first few objects that were asked about, for any thread to read. */
struct object_memo {
    unsigned used;
    struct {
        uintptr_t start;
        uintptr_t end; /* set last */
        bool verdict;
    } entries[64];
};

bool memo_recall(const struct object_memo *memo, uintptr_t address, bool *verdict);
void memo_keep(struct object_memo *memo, const struct object *object, bool verdict);

#endif
