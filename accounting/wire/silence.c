/* A note is an empty file, whose time says since when. Root's are in RunDir and hold for everyone.
 * Whoever cannot write there has notes of their own in /dev/shm. */
#include "accounting/wire/silence.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/directory.h"

enum place { SHARED, OWN, PLACES };

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const struct config *config, const char *host, enum place place)
{
    struct path path;

    if (place == SHARED)
        snprintf(path.text, sizeof path.text, "%s/silent.%s", config->run_dir, host);
    else
        snprintf(path.text, sizeof path.text, "/dev/shm/mpiacct-%u-silent.%s", getuid(), host);
    return path;
}

void silence_forget(const struct config *config, const char *host)
{
    for (enum place place = 0; place < PLACES; place++)
        unlink(path_of(config, host, place).text);
}

void silence_note(const struct config *config, const char *host)
{
    silence_forget(config, host);
    /* mknod opens nothing and follows no link that another user may have laid. */
    for (enum place place = directory_is_safe(config->run_dir) ? SHARED : OWN; place < PLACES;
         place++)
        if (mknod(path_of(config, host, place).text, S_IFREG | 0600, 0) == 0)
            return;
}

bool silence_is_noted(const struct config *config, const char *host)
{
    for (enum place place = 0; place < PLACES; place++) {
        const struct path path = path_of(config, host, place);
        struct stat status;
        if (lstat(path.text, &status) != 0 || (place == OWN && status.st_uid != getuid()))
            continue;
        if (llabs(time(NULL) - status.st_mtime) < SILENCE_S)
            return true;
        unlink(path.text);
    }
    return false;
}
