#include "accounting/report/parts.h"

#include <string.h>

#include "accounting/model/packing.h"

enum { MOST_BYTES = 1 << 30 };

static unsigned hash_part(const void *part)
{
    return g_str_hash(((const struct part *)part)->name) * RECORD_SIZE_CLASSES +
           ((const struct part *)part)->size_class;
}

static int compare_parts(const void *left, const void *right)
{
    const struct part *const a = left;
    const struct part *const b = right;
    const int order = strcmp(a->name, b->name);

    if (order != 0 || a->size_class != b->size_class)
        return order ? order : (int)a->size_class - (int)b->size_class;
    return (a->shape > b->shape) - (a->shape < b->shape);
}

static int same_part(const void *left, const void *right)
{
    return compare_parts(left, right) == 0;
}

GHashTable *parts_create(void)
{
    return g_hash_table_new_full(hash_part, same_part, g_free, NULL);
}

struct sum *parts_find(GHashTable *parts, const char *name, uint32_t size_class, uint64_t shape)
{
    struct part wanted;

    wanted.name = name;
    wanted.shape = shape;
    wanted.size_class = MIN(size_class, RECORD_SIZE_CLASSES - 1);
    struct part *part = g_hash_table_lookup(parts, &wanted);
    if (!part) {
        const size_t size = strlen(name) + 1;
        part = g_malloc(sizeof *part + size);
        *part = (struct part){memcpy(part + 1, name, size), wanted.size_class, .shape = shape};
        g_hash_table_add(parts, part);
    }
    return &part->sum;
}

GBytes *parts_pack(GHashTable *parts)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(parts), compare_parts);
    g_autoptr(GByteArray) packed = g_byte_array_new();

    for (const GList *item = sorted; item; item = item->next) {
        const struct part *const part = item->data;
        Book__Part message = BOOK__PART__INIT;
        Book__Part *list = &message;
        Book__Parts one = BOOK__PARTS__INIT;
        struct sum_message room;
        if (sum_is_zero(&part->sum))
            continue;
        message.name = (char *)part->name;
        message.has_size_class = part->size_class > 0;
        message.size_class = part->size_class;
        message.sum = sum_to_message(&part->sum, &room);
        one.parts = &list;
        one.n_parts = 1;
        packing_append(packed, &one.base);
    }
    return packed->len > 0 ? packing_compress(packed->data, packed->len) : NULL;
}

bool parts_each(GBytes *packed, part_visitor *visit, void *context)
{
    if (!packed)
        return true;
    g_autoptr(GBytes) plain =
        packing_expand(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), MOST_BYTES);
    Book__Parts *const parts =
        plain ? book__parts__unpack(NULL, g_bytes_get_size(plain), g_bytes_get_data(plain, NULL))
              : NULL;

    for (size_t i = 0; parts && i < parts->n_parts; i++) {
        struct part part;
        part.name = parts->parts[i]->name;
        part.size_class = MIN(parts->parts[i]->size_class, RECORD_SIZE_CLASSES - 1);
        sum_from_message(&part.sum, parts->parts[i]->sum);
        visit(&part, context);
    }
    book__parts__free_unpacked(parts, NULL);
    return parts != NULL;
}
