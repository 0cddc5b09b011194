#include "common/words.h"

#include <stddef.h>
#include <strings.h>

#include "common/text.h"

static const struct word {
    const char *name;
    size_t offset;
} table[] = {
    {"detail", offsetof(struct words, detail)},
    {"quiet", offsetof(struct words, quiet)},
    {"off", offsetof(struct words, off)},
    {0},
};

static bool set(struct words *words, const char *name, struct error *error)
{
    for (const struct word *word = table; word->name; word++)
        if (strcasecmp(word->name, name) == 0) {
            *(bool *)((char *)words + word->offset) = true;
            return true;
        }

    error_set(error, "--mpi-volume has no word \"%s\": the words are %s", name, table[0].name);
    for (const struct word *word = table + 1; word->name; word++)
        error_set(error, "%s, %s", error->text, word->name);
    return false;
}

bool words_parse(const char *list, struct words *words, struct error *error)
{
    char name[64];

    *words = (struct words){0};
    while (text_next_item(&list, name, sizeof name))
        if (!set(words, name, error))
            return false;
    return true;
}
