/* Runs /bin/true with each library preloaded in turn, and prints "NAME MICROSECONDS" each time.
 *
 * Usage: startup ROUNDS NAME=LIBRARY... */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"

static void measure(const char *named_library)
{
    const char *const library = strchr(named_library, '=') + 1;
    char *const command[] = {"/bin/true", NULL};
    pid_t pid;

    setenv("LD_PRELOAD", library, 1);
    const uint64_t start = monotonic_ns();
    if (posix_spawn(&pid, command[0], NULL, NULL, command, environ) != 0)
        exit(EXIT_FAILURE);
    waitpid(pid, NULL, 0);
    printf("%.*s %.1f\n", (int)(library - 1 - named_library), named_library,
           (double)(monotonic_ns() - start) / NS_PER_US);
}

int main(int argc, char **argv)
{
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--)
        for (int i = 2; i < argc; i++)
            measure(argv[i]);
    return EXIT_SUCCESS;
}
