#include "pmpi/objects.h"

#include <link.h>
#include <stddef.h>

struct search {
    bool (*matches)(const struct object *object, void *context);
    void *context;
    struct object *object;
};

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    struct search *const search = context;
    struct object object = {.start = UINTPTR_MAX, .base = info->dlpi_addr, .path = info->dlpi_name};

    (void)size;
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &info->dlpi_phdr[i];
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            object.dynamic = (const void *)start; // NOLINT(performance-no-int-to-ptr)
        if (segment->p_type != PT_LOAD)
            continue;
        if (start < object.start)
            object.start = start;
        if (start + segment->p_memsz > object.end)
            object.end = start + segment->p_memsz;
    }
    *search->object = object;
    return search->matches(&object, search->context);
}

bool object_search(bool (*matches)(const struct object *object, void *context), void *context,
                   struct object *object)
{
    struct search search = {matches, context, object};
    return dl_iterate_phdr(visit, &search);
}

static bool has_address(const struct object *object, void *address)
{
    return object_has(object, *(const uintptr_t *)address);
}

bool object_at(uintptr_t address, struct object *object)
{
    return object_search(has_address, &address, object);
}

static bool counts_down(const struct object *object, void *number)
{
    (void)object;
    return (*(unsigned *)number)-- == 0;
}

bool object_number(unsigned number, struct object *object)
{
    return object_search(counts_down, &number, object);
}

#define MEMO_SIZE (sizeof memo->entries / sizeof *memo->entries)

bool memo_recall(const struct object_memo *memo, uintptr_t address, bool *verdict)
{
    const unsigned used = __atomic_load_n(&memo->used, __ATOMIC_RELAXED);

    for (unsigned i = 0; i < used && i < MEMO_SIZE; i++)
        if (address < __atomic_load_n(&memo->entries[i].end, __ATOMIC_ACQUIRE) &&
            address >= memo->entries[i].start) {
            *verdict = memo->entries[i].verdict;
            return true;
        }
    return false;
}

void memo_keep(struct object_memo *memo, const struct object *object, bool verdict)
{
    if (__atomic_load_n(&memo->used, __ATOMIC_RELAXED) >= MEMO_SIZE)
        return;
    const unsigned i = __atomic_fetch_add(&memo->used, 1, __ATOMIC_RELAXED);
    if (i >= MEMO_SIZE)
        return;
    memo->entries[i].start = object->start;
    memo->entries[i].verdict = verdict;
    __atomic_store_n(&memo->entries[i].end, object->end, __ATOMIC_RELEASE);
}
