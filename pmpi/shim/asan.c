#include "pmpi/shim/asan.h"

#include "common/notice.h"
#include "pmpi/shim/environment.h"

#define VARIABLE "ASAN_OPTIONS="

/* The room is on the caller's stack. */
enum { MOST_ROOM = 2048 };

const char *__asan_default_options(void);

/* For a job that unsets the variable. A program's own function of this name hides ours. */
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return ASAN_OPTION;
}

size_t asan_room(char *const *environment)
{
    const char *const options = environment_find(environment, VARIABLE);
    size_t size = 0;

    if (!options || strstr(options, ASAN_OPTION) || !environment_has_shim(environment))
        return 1;
    while (environment[size])
        size++;
    size += 2 + (strlen(options) + sizeof ":" ASAN_OPTION) / sizeof *environment;
    return size <= MOST_ROOM ? size : 1;
}

char *const *asan_amend(char *const *environment, char **room, size_t size)
{
    const char *const options = size > 1 ? environment_find(environment, VARIABLE) : NULL;
    size_t count = 0;

    if (!options)
        return environment;
    while (environment[count])
        count++;
    char *const amended = (char *)&room[count + 1];
    stpcpy(stpcpy(amended, options), ":" ASAN_OPTION);
    for (size_t i = 0; i <= count; i++)
        room[i] = environment[i] == options ? amended : environment[i];
    return room;
}
