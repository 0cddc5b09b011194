/* A loaded object's dynamic symbols, read without the loader's help. */
#ifndef MPIACCT_PMPI_SHIM_SYMBOLS_H
#define MPIACCT_PMPI_SHIM_SYMBOLS_H

#include <link.h>

#include "pmpi/objects.h"

struct symbols {
    uintptr_t base;
    const ElfW(Sym) * table;
    const char *names;
    const uint32_t *hash;          /* GNU's, or NULL */
    const ElfW(Versym) * versions; /* or NULL */
    /* Those for data, and those of the PLT. */
    const ElfW(Rela) * relocations[2];
    size_t relocation_count[2];
};

struct symbols symbols_of(const struct object *object);

/* The symbols before this one are those that the object takes from others. */
size_t symbols_first_own(const struct symbols *symbols);

size_t symbols_count(const struct symbols *symbols);

/* The object's own definition of name, in its default version, or NULL. */
const ElfW(Sym) * symbols_find(const struct symbols *symbols, const char *name);

#endif
