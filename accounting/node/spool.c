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

#include "accounting/wire/link.h"
#include "common/clock.h"

#define RECORDS "*.record"

/* After a time-out, steps only spool for a while, so that a silent collector does not hold up each
 * of them. This file's time says since when. */
#define SILENCE_MARK "collector-silent"
enum { SILENCE_S = 60 };

struct sender {
    const struct config *config;
    struct flush *flush;
    DIR *spool;
    struct link *link;
};

/* Root acts on what is in here, so nobody else may be able to write to it. */
static DIR *open_spool(const struct config *config, struct error *error)
{
    DIR *const spool = opendir(config->spool_dir);
    struct stat status;

    if (!spool) {
        error_set(error, "cannot open SpoolDir %s: %m", config->spool_dir);
        return NULL;
    }
    if (fstat(dirfd(spool), &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return spool;
    error_set(error, "SpoolDir %s must belong to uid %u, and be writable by nobody else",
              config->spool_dir, (unsigned)geteuid());
    closedir(spool);
    return NULL;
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

bool spool_put(const struct config *config, const Record__Node *step,
               const ProtobufCBinaryData *packed, struct spool_name *name, struct error *error)
{
    char draft[sizeof name->text + 8];

    mkdir(config->spool_dir, 0700);
    DIR *const spool = open_spool(config, error);
    if (!spool)
        return false;
    snprintf(name->text, sizeof name->text, "%" PRIu32 "-%016" PRIx64 "-%" PRIu32 ".record",
             step->job_id, step->id, step->sequence);
    snprintf(draft, sizeof draft, "%s.new", name->text);
    const bool ok = (write_file(dirfd(spool), draft, packed) &&
                     renameat(dirfd(spool), draft, dirfd(spool), name->text) == 0) ||
                    fail(error, "cannot write to SpoolDir %s: %m", config->spool_dir);
    if (!ok)
        unlinkat(dirfd(spool), draft, 0);
    closedir(spool);
    return ok;
}

static const char *next_record(DIR *spool)
{
    const struct dirent *entry;

    while ((entry = readdir(spool)) && fnmatch(RECORDS, entry->d_name, 0) != 0)
        continue;
    return entry ? entry->d_name : NULL;
}

bool spool_is_empty(const struct config *config)
{
    DIR *const spool = opendir(config->spool_dir);

    if (!spool)
        return errno == ENOENT;
    const bool empty = !next_record(spool);
    closedir(spool);
    return empty;
}

/* A file past the limit is read as empty, for the collector to reject. */
static bool read_file(int directory, const char *name, ProtobufCBinaryData *packed)
{
    const int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return false;
    packed->len =
        fstat(fd, &status) == 0 && status.st_size <= RECORD_MAX_SIZE ? (size_t)status.st_size : 0;
    packed->data = malloc(packed->len + 1);
    const bool ok = packed->data && read(fd, packed->data, packed->len) == (ssize_t)packed->len;
    close(fd);
    return ok;
}

/* Sets *stored, or leaves it false if the collector has found the record corrupt. */
static bool submit(struct link *link, const ProtobufCBinaryData *packed, uint64_t deadline,
                   bool *stored, struct error *error)
{
    const struct frame_digest digest = frame_digest(packed->data, packed->len);
    struct link_reply reply;

    if (!link_ask(link, FRAME_RECORD, packed->data, packed->len, &reply, deadline, error))
        return false;
    if ((reply.type != FRAME_STORED && reply.type != FRAME_REJECTED) ||
        reply.size < sizeof digest || memcmp(reply.body, &digest, sizeof digest) != 0)
        return fail(error, "the collector's answer is not about the record that was sent");
    *stored = reply.type == FRAME_STORED;
    if (!*stored)
        error_set(error, "the collector rejects a record: %s", reply.body + sizeof digest);
    return true;
}

bool spool_bypass(const struct config *config, const ProtobufCBinaryData *packed, uint64_t deadline,
                  struct error *error)
{
    struct link *const link = link_create(config, error);
    bool stored = false;

    if (link)
        submit(link, packed, deadline, &stored, error);
    link_destroy(link);
    return stored;
}

static void mark_silence(DIR *spool)
{
    const int fd = openat(dirfd(spool), SILENCE_MARK, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    if (fd < 0)
        return;
    futimens(fd, NULL);
    close(fd);
}

static bool lately_silent(DIR *spool)
{
    struct stat status;

    return fstatat(dirfd(spool), SILENCE_MARK, &status, 0) == 0 &&
           llabs(time(NULL) - status.st_mtime) < SILENCE_S;
}

static bool send_packed(struct sender *sender, const ProtobufCBinaryData *packed, bool *stored,
                        struct error *error)
{
    const struct flush *const flush = sender->flush;
    const uint64_t start = monotonic_ns();
    const uint64_t deadline = elapsed(start, flush->deadline) < flush->patience
                                  ? flush->deadline
                                  : start + flush->patience;

    if (!sender->link)
        sender->link = link_create(sender->config, error);
    if (sender->link && submit(sender->link, packed, deadline, stored, error))
        return true;
    /* A refusal costs a step nothing, so the next may as well try again. */
    if (monotonic_ns() - start >= flush->patience / 4)
        mark_silence(sender->spool);
    return false;
}

/* Another flush may be sending the same file. The collector stores it once. */
static bool send_file(struct sender *sender, const char *name, struct error *error)
{
    const int directory = dirfd(sender->spool);
    ProtobufCBinaryData packed = {0};
    bool stored = false;
    bool ok = true;

    if (read_file(directory, name, &packed))
        ok = send_packed(sender, &packed, &stored, error);
    else if (errno == ENOMEM || errno == EMFILE || errno == ENFILE)
        ok = fail(error, "cannot read %s in SpoolDir: %m", name);
    free(packed.data);
    if (ok && stored) {
        sender->flush->delivered++;
        unlinkat(directory, name, 0);
    } else if (ok) {
        char aside[NAME_MAX + 8];
        snprintf(aside, sizeof aside, "%s.bad", name);
        sender->flush->set_aside += renameat(directory, name, directory, aside) == 0;
    }
    return ok;
}

static bool send_all(struct sender *sender, struct error *error)
{
    const struct flush *const flush = sender->flush;

    if (!flush->insist && lately_silent(sender->spool))
        return fail(error, "the collector was silent less than %d s ago", SILENCE_S);
    if (flush->first && !send_file(sender, flush->first->text, error))
        return false;
    for (const char *name; monotonic_ns() < flush->start_by && (name = next_record(sender->spool));)
        if (!send_file(sender, name, error))
            return false;
    if (flush->delivered > 0)
        unlinkat(dirfd(sender->spool), SILENCE_MARK, 0);
    return true;
}

static void sync_file(DIR *spool, const char *name)
{
    const int fd = openat(dirfd(spool), name, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
    fsync(dirfd(spool));
}

bool spool_flush(const struct config *config, struct flush *flush, struct error *error)
{
    struct sender sender = {config, flush, open_spool(config, error), NULL};

    if (!sender.spool)
        return false;
    const bool ok = send_all(&sender, error);
    link_destroy(sender.link);
    if (!ok && flush->first)
        sync_file(sender.spool, flush->first->text);
    closedir(sender.spool);
    return ok;
}
