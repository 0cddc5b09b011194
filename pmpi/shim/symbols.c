#include "pmpi/shim/symbols.h"

#include <string.h>

enum { BUCKET_COUNT, FIRST_HASHED, FILTER_WORDS, HASH_HEADER_WORDS = 4 };
enum { NOT_DEFAULT = 0x8000 };

struct symbols symbols_of(const struct object *object)
{
    struct symbols symbols = {.base = object->base};

    for (const ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
        const uintptr_t value = entry->d_un.d_val;
        /* The loader has added the base, unless the section is read-only. */
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const void *const address = (void *)(value < object->base ? value + object->base : value);
        const ElfW(Sxword) tag = entry->d_tag;
        if (tag == DT_SYMTAB)
            symbols.table = address;
        else if (tag == DT_STRTAB)
            symbols.names = address;
        else if (tag == DT_GNU_HASH)
            symbols.hash = address;
        else if (tag == DT_VERSYM)
            symbols.versions = address;
        else if (tag == DT_RELA || tag == DT_JMPREL)
            symbols.relocations[tag == DT_JMPREL] = address;
        else if (tag == DT_RELASZ || tag == DT_PLTRELSZ)
            symbols.relocation_count[tag == DT_PLTRELSZ] = value / sizeof(ElfW(Rela));
    }
    return symbols.table && symbols.names ? symbols : (struct symbols){0};
}

static const uint32_t *buckets_of(const uint32_t *header)
{
    return header + HASH_HEADER_WORDS +
           header[FILTER_WORDS] * (sizeof(ElfW(Addr)) / sizeof *header);
}

/* The last symbol ends the chain of the last bucket that has any. */
size_t symbols_count(const struct symbols *symbols)
{
    const uint32_t *const header = symbols->hash;
    uint32_t last = 0;

    for (uint32_t i = 0; header && i < header[BUCKET_COUNT]; i++)
        last = buckets_of(header)[i] > last ? buckets_of(header)[i] : last;
    if (last == 0)
        return 0;
    while (!(buckets_of(header)[header[BUCKET_COUNT] + last - header[FIRST_HASHED]] & 1))
        last++;
    return last + 1;
}

size_t symbols_first_own(const struct symbols *symbols)
{
    return symbols->hash ? symbols->hash[FIRST_HASHED] : 0;
}

const ElfW(Sym) * symbols_find(const struct symbols *symbols, const char *name)
{
    const uint32_t *const header = symbols->hash;
    uint32_t hash = 5381;

    if (!header || header[BUCKET_COUNT] == 0)
        return NULL;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (uint8_t)*c;
    const uint32_t *const buckets = buckets_of(header);
    const uint32_t *const chain = buckets + header[BUCKET_COUNT];

    for (uint32_t i = buckets[hash % header[BUCKET_COUNT]]; i != STN_UNDEF; i++) {
        const ElfW(Sym) *const symbol = &symbols->table[i];
        if (symbol->st_shndx != SHN_UNDEF && strcmp(symbols->names + symbol->st_name, name) == 0 &&
            !(symbols->versions && symbols->versions[i] & NOT_DEFAULT))
            return symbol;
        if (chain[i - header[FIRST_HASHED]] & 1)
            break;
    }
    return NULL;
}
