#include "accounting/report/groups.h"

#include <stdatomic.h>
#include <string.h>

#include "common/hash.h"

/* The tables of each report may have this many groups. All reports of a process share MOST_GROUPS
 * more. */
enum { OWN_GROUPS = 10000 };

static atomic_uint shared_groups;

struct groups {
    struct key_list keys;
    unsigned own;
    GHashTable *set;
    GByteArray *wanted; /* a struct group_sum to look up, whose sum stays zero */
};

bool key_list_has(const struct key_list *list, enum key key)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->key[i] == key)
            return true;
    return false;
}

void key_list_add(struct key_list *list, enum key key)
{
    if (!key_list_has(list, key))
        list->key[list->count++] = key;
}

static unsigned hash_group(const void *data)
{
    const struct group_sum *const group = data;

    return (unsigned)(hash_bytes(HASH_SEED, group->texts, group->size) >> 24);
}

static int same_group(const void *left, const void *right)
{
    const struct group_sum *const a = left;
    const struct group_sum *const b = right;

    return a->shape == b->shape && a->size == b->size && memcmp(a->texts, b->texts, a->size) == 0;
}

struct groups *groups_create(const struct key_list *keys, unsigned tables)
{
    static const struct group_sum nothing;
    struct groups *const groups = g_new(struct groups, 1);

    *groups = (struct groups){*keys, OWN_GROUPS / tables,
                              g_hash_table_new_full(hash_group, same_group, g_free, NULL),
                              g_byte_array_new()};
    g_byte_array_append(groups->wanted, (const uint8_t *)&nothing, sizeof nothing);
    return groups;
}

void groups_destroy(struct groups *groups)
{
    if (!groups)
        return;
    shared_groups -= MAX(g_hash_table_size(groups->set), groups->own) - groups->own;
    g_hash_table_unref(groups->set);
    g_byte_array_unref(groups->wanted);
    g_free(groups);
}

static bool take_room(const struct groups *groups)
{
    if (g_hash_table_size(groups->set) < groups->own || ++shared_groups <= MOST_GROUPS)
        return true;
    shared_groups--;
    return false;
}

struct sum *groups_find(struct groups *groups, const struct labels *labels, uint64_t shape)
{
    const unsigned head = offsetof(struct group_sum, texts);

    g_byte_array_set_size(groups->wanted, head);
    for (size_t i = 0; i < groups->keys.count; i++) {
        const char *const text = labels->key[groups->keys.key[i]];
        g_byte_array_append(groups->wanted, (const uint8_t *)text, (unsigned)strlen(text) + 1);
    }
    struct group_sum *const wanted = (void *)groups->wanted->data;
    wanted->shape = shape;
    wanted->size = groups->wanted->len - head;
    struct group_sum *group = g_hash_table_lookup(groups->set, wanted);
    if (!group && take_room(groups)) {
        group = memcpy(g_malloc(sizeof *group + wanted->size), wanted, groups->wanted->len);
        g_hash_table_add(groups->set, group);
    }
    return group ? &group->sum : NULL;
}

GList *groups_list(const struct groups *groups)
{
    return g_hash_table_get_keys(groups->set);
}
