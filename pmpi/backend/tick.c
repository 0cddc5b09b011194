#include "pmpi/backend/tick.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, TRIES = 3 };

const struct tick_words tick_still = {.seconds = 1};

/* Not sscanf, which new headers turn into a symbol that an older libc lacks. */
static const char *to_address(const char *text)
{
    static const char digits[] = "0123456789abcdef";
    uintptr_t address = 0;

    for (; *text && strchr(digits, *text); text++)
        address = address << 4 | (uintptr_t)(strchr(digits, *text) - digits);
    return (const char *)address; // NOLINT(performance-no-int-to-ptr)
}

static bool find_mapping(const char **start, const char **end)
{
    FILE *const maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    size_t size = 0;
    bool found = false;

    if (!maps)
        return false;
    while (!found && getline(&line, &size, maps) > 0)
        found = strstr(line, " [vvar]\n") && !strchr(line, '/');
    if (found) {
        *start = to_address(line);
        *end = to_address(line + strcspn(line, "-") + 1);
    }
    free(line);
    fclose(maps);
    return found;
}

/* Some of the mapping's pages raise SIGBUS. A pipe reports those as an error instead. */
static bool copy_page(const char *page, uint64_t *copy)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    const bool copied = write(ends[1], page, PAGE) == PAGE && read(ends[0], copy, PAGE) == PAGE;
    close(ends[0]);
    close(ends[1]);
    return copied;
}

static const struct tick_words *search_page(const char *page)
{
    uint64_t copy[PAGE / sizeof(uint64_t)];
    struct timespec now;

    if (!copy_page(page, copy))
        return NULL;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    for (size_t i = 0; i + 1 < sizeof copy / sizeof *copy; i++)
        if (copy[i] == (uint64_t)now.tv_sec && copy[i + 1] == (uint64_t)now.tv_nsec)
            return (const struct tick_words *)(page + i * sizeof *copy);
    return NULL;
}

/* It takes each read of the kernel's page for an error of the program's. */
static bool under_memcheck(void)
{
    const char *const preload = getenv("LD_PRELOAD");
    return preload && strstr(preload, "vgpreload_memcheck");
}

const struct tick_words *tick_find(void)
{
    const struct tick_words *words = NULL;
    const char *start;
    const char *end;

    if (under_memcheck() || !find_mapping(&start, &end))
        return NULL;
    /* A tick may fall between the copy and the clock. */
    for (int i = 0; i < TRIES && !words; i++)
        for (const char *page = start; page < end && !words; page += PAGE)
            words = search_page(page);
    return words;
}

uint64_t tick_length(void)
{
    struct timespec length = {0};

    clock_getres(CLOCK_MONOTONIC_COARSE, &length);
    return (uint64_t)length.tv_nsec;
}
