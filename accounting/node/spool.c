/* A file holds a packed record and nothing else. Its name is JOB-ID-SEQUENCE+SIZE+HASH.record,
 * because many a record that is cut short or changed still parses. A file with no such check in
 * its name is left for the collector to judge. */
#include "accounting/node/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accounting/node/rundir.h"
#include "common/clock.h"
#include "common/directory.h"
#include "common/hash.h"

#define RECORD ".record"
#define DRAFT ".new"
#define ASIDE ".bad"

enum {
    BLOCK_SIZE = 4096,
    ORPHAN_S = 600, /* the writer of a draft this old has died */
};

struct entry {
    char *name;
    uint64_t turn; /* when the file was written or last postponed: its ctime */
};

struct spool {
    const struct config *config;
    DIR *directory;
    int fd;
    struct entry *line;
    size_t count;
    size_t next;
};

struct check {
    char text[48];
};

static struct check check_of(const ProtobufCBinaryData *packed)
{
    struct check check;

    snprintf(check.text, sizeof check.text, "+%zu+%016" PRIx64, packed->len,
             hash_bytes(HASH_SEED, packed->data, packed->len));
    return check;
}

static uint64_t in_blocks(uint64_t size)
{
    return (size / BLOCK_SIZE + 1) * BLOCK_SIZE;
}

/* By its name, since every step adds them all up and a stat for each would take too long. */
static uint64_t room_of(const char *name)
{
    const char *const check = strchr(name, '+');

    return *name == '.' ? 0 : in_blocks(check ? strtoull(check + 1, NULL, 10) : 0);
}

static bool open_directory(struct spool *spool, struct error *error)
{
    const char *const path = spool->config->spool_dir;

    mkdir(path, 0700);
    spool->directory = opendir(path);
    if (!spool->directory)
        return fail(error, "cannot open SpoolDir %s: %m", path);
    spool->fd = dirfd(spool->directory);
    return directory_is_safe(path) ||
           fail(error, "SpoolDir %s must belong to root, and be writable by nobody else", path);
}

struct spool *spool_create(const struct config *config, struct error *error)
{
    struct spool *const spool = calloc(1, sizeof *spool);

    if (!spool) {
        error_set(error, "out of memory");
        return NULL;
    }
    spool->config = config;
    if (open_directory(spool, error))
        return spool;
    spool_destroy(spool);
    return NULL;
}

void spool_destroy(struct spool *spool)
{
    if (!spool)
        return;
    for (size_t i = 0; i < spool->count; i++)
        free(spool->line[i].name);
    free(spool->line);
    if (spool->directory)
        closedir(spool->directory);
    free(spool);
}

/* After the last it returns NULL, and starts again. */
static const char *next_file(DIR *directory)
{
    const struct dirent *const entry = readdir(directory);

    if (!entry)
        rewinddir(directory);
    return entry ? entry->d_name : NULL;
}

static bool is_waiting(DIR *directory, const char *name, struct stat *status)
{
    const bool draft = fnmatch("*" RECORD DRAFT, name, 0) == 0;

    return (draft || fnmatch("*" RECORD, name, 0) == 0) &&
           fstatat(dirfd(directory), name, status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (!draft || time(NULL) - status->st_mtime > ORPHAN_S);
}

bool spool_is_empty(const struct config *config)
{
    DIR *const directory = opendir(config->spool_dir);
    const char *name;
    struct stat status;

    if (!directory)
        return errno == ENOENT;
    while ((name = next_file(directory)) && !is_waiting(directory, name, &status))
        continue;
    closedir(directory);
    return !name;
}

bool spool_inspect(const struct config *config, struct spool_state *state, struct error *error)
{
    struct stat status;

    *state = (struct spool_state){.dropped = rundir_losses(config)};
    if (access(config->spool_dir, F_OK) != 0 && errno == ENOENT)
        return true;
    struct spool *const spool = spool_create(config, error);
    if (!spool)
        return false;
    for (const char *name; (name = next_file(spool->directory));) {
        state->bytes += room_of(name);
        state->set_aside += fnmatch("*" ASIDE, name, 0) == 0;
        if (is_waiting(spool->directory, name, &status) &&
            (state->waiting++ == 0 || status.st_mtime < state->oldest))
            state->oldest = status.st_mtime;
    }
    spool_destroy(spool);
    return true;
}

static bool has_room(const struct spool *spool, size_t size, struct error *error)
{
    const struct config *const config = spool->config;
    uint64_t bytes = in_blocks(size);

    for (const char *name; (name = next_file(spool->directory));)
        bytes += room_of(name);
    return bytes <= (uint64_t)config->max_spool_size << 20 ||
           fail(error, "SpoolDir %s is full at MaxSpoolSize, %" PRIu32 " MiB", config->spool_dir,
                config->max_spool_size);
}

static bool write_file(int directory, const char *name, const ProtobufCBinaryData *packed)
{
    const int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0)
        return false;
    errno = ENOSPC; /* what a short write means */
    const bool written = write(fd, packed->data, packed->len) == (ssize_t)packed->len;
    return close(fd) == 0 && written;
}

bool spool_put(struct spool *spool, const Record__Node *step, const ProtobufCBinaryData *packed,
               struct spool_name *name, struct error *error)
{
    char draft[sizeof name->text + sizeof DRAFT];

    if (!has_room(spool, packed->len, error))
        return false;
    snprintf(name->text, sizeof name->text, "%" PRIu32 "-%016" PRIx64 "-%" PRIu32 "%s" RECORD,
             step->job_id, step->id, step->sequence, check_of(packed).text);
    snprintf(draft, sizeof draft, "%s" DRAFT, name->text);
    if (write_file(spool->fd, draft, packed) &&
        renameat(spool->fd, draft, spool->fd, name->text) == 0)
        return true;
    error_set(error, "cannot write to SpoolDir %s: %m", spool->config->spool_dir);
    spool_remove(spool, draft);
    return false;
}

void spool_sync(const struct spool *spool, const char *name)
{
    const int fd = openat(spool->fd, name, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
    fsync(spool->fd);
}

static bool add_entry(struct spool *spool, const char *name, struct timespec turn)
{
    if ((spool->count & (spool->count + 1)) == 0) {
        struct entry *const line = realloc(spool->line, (2 * spool->count + 1) * sizeof *line);
        if (!line)
            return false;
        spool->line = line;
    }
    char *const copy = strdup(name);
    if (copy)
        spool->line[spool->count++] =
            (struct entry){copy, (uint64_t)turn.tv_sec * NS_PER_S + (uint64_t)turn.tv_nsec};
    return copy != NULL;
}

static int compare_turns(const void *left, const void *right)
{
    const struct entry *const a = left;
    const struct entry *const b = right;

    return (a->turn > b->turn) - (a->turn < b->turn);
}

bool spool_line_up(struct spool *spool, struct error *error)
{
    struct stat status;

    for (const char *name; (name = next_file(spool->directory));)
        if (is_waiting(spool->directory, name, &status) && !add_entry(spool, name, status.st_ctim))
            return fail(error, "out of memory");
    if (spool->line)
        qsort(spool->line, spool->count, sizeof *spool->line, compare_turns);
    return true;
}

const char *spool_next(struct spool *spool)
{
    return spool->next < spool->count ? spool->line[spool->next++].name : NULL;
}

static bool read_file(int fd, ProtobufCBinaryData *packed)
{
    struct stat status;

    errno = EFBIG;
    if (fstat(fd, &status) != 0 || status.st_size > RECORD_MAX_SIZE)
        return false;
    packed->data = malloc((size_t)status.st_size + 1);
    const ssize_t got = packed->data ? read(fd, packed->data, (size_t)status.st_size) : -1;
    packed->len = got > 0 ? (size_t)got : 0;
    return got >= 0;
}

enum spool_reading spool_read(const struct spool *spool, const char *name,
                              ProtobufCBinaryData *packed, struct error *error)
{
    const int fd = openat(spool->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    *packed = (ProtobufCBinaryData){0};
    const bool readable = fd >= 0 && read_file(fd, packed);
    const int cause = errno;
    if (!readable)
        error_set(error, "cannot read a spool file: %m");
    if (fd >= 0)
        close(fd);
    if (!readable)
        return cause == ENOENT                                         ? SPOOL_GONE
               : cause == ENOMEM || cause == EMFILE || cause == ENFILE ? SPOOL_FAILED
                                                                       : SPOOL_CORRUPT;
    if (!strchr(name, '+') || strstr(name, check_of(packed).text))
        return SPOOL_READ;
    error_set(error, "a spool file is cut short or changed");
    return SPOOL_CORRUPT;
}

void spool_remove(const struct spool *spool, const char *name)
{
    unlinkat(spool->fd, name, 0);
}

void spool_postpone(const struct spool *spool, const char *name)
{
    const struct timespec only_access[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};

    utimensat(spool->fd, name, only_access, AT_SYMLINK_NOFOLLOW);
}

bool spool_set_aside(const struct spool *spool, const char *name)
{
    char aside[NAME_MAX + sizeof ASIDE];

    snprintf(aside, sizeof aside, "%s" ASIDE, name);
    return renameat(spool->fd, name, spool->fd, aside) == 0;
}
