#include "common/directory.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_ours(const struct stat *status)
{
    return status->st_uid == 0 || status->st_uid == getuid();
}

bool directory_is_safe(const char *path)
{
    struct stat name;
    struct stat target;

    return lstat(path, &name) == 0 && is_ours(&name) && stat(path, &target) == 0 &&
           is_ours(&target) && !(target.st_mode & (S_IWGRP | S_IWOTH));
}
