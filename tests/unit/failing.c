#include "tests/unit/failing.h"

#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static struct {
    bool on;
    bool lasting;
    unsigned first; /* counted from 0 */
    unsigned calls;
} plan;

static bool fails(int cause)
{
    if (!plan.on)
        return false;
    const unsigned call = plan.calls++;
    if (call != plan.first && !(plan.lasting && call > plan.first))
        return false;
    errno = cause;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(type, name, parameters, arguments, cause, failure)    \
    type __real_##name parameters;                                 \
    type __wrap_##name parameters;                                 \
    type __wrap_##name parameters                                  \
    {                                                              \
        return fails(cause) ? (failure) : __real_##name arguments; \
    }

WRAP(void *, malloc, (size_t size), (size), ENOMEM, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), ENOMEM, NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), ENOMEM, NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), ENOMEM, NULL)
WRAP(void *, aligned_alloc, (size_t unit, size_t size), (unit, size), ENOMEM, NULL)
WRAP(char *, strdup, (const char *text), (text), ENOMEM, NULL)
WRAP(void *, opendir, (const char *path), (path), EMFILE, NULL)
WRAP(int, openat, (int at, const char *name, int flags, mode_t mode), (at, name, flags, mode),
     EMFILE, -1)
WRAP(int, renameat, (int at, const char *name, int to, const char *other), (at, name, to, other),
     ENOSPC, -1)
WRAP(int, unlinkat, (int at, const char *name, int flags), (at, name, flags), EROFS, -1)
WRAP(int, fsync, (int fd), (fd), EIO, -1)
/* A full disk takes a part. */
WRAP(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size), ENOSPC,
     __real_write(fd, data, size / 2))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

static unsigned open_descriptors(void)
{
    unsigned count = 0;

    for (int fd = 0; fd < 256; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

bool failing_stop(void)
{
    plan.on = false;
    return plan.calls > plan.first;
}

unsigned failing_each_call(void (*attempt)(void))
{
    const unsigned descriptors = open_descriptors();

    for (unsigned run = 0;; run++) {
        plan = (typeof(plan)){.on = true, .lasting = run % 2, .first = run / 2};
        attempt();
        assert_int_equal(open_descriptors(), descriptors);
        if (!failing_stop())
            return plan.calls;
    }
}
