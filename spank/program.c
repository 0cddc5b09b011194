#include "spank/program.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool locate(const char *command, const char *search_path, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s", command);
    if (strchr(command, '/'))
        return true;
    for (const char *rest = search_path; rest && *rest; rest += *rest == ':') {
        const size_t length = strcspn(rest, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", (int)length, rest, command);
        if (access(path, X_OK) == 0)
            return true;
        rest += length;
    }
    return false;
}

static const char *examine(int fd)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    if (read(fd, &header, sizeof header) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "a 32-bit program: its MPI calls cannot be counted";
    for (unsigned i = 0; i < header.e_phnum; i++) {
        const off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return NULL;
    }
    return "a statically linked program: its MPI calls cannot be counted";
}

const char *program_obstacle(const char *command, const char *search_path)
{
    char path[PATH_MAX];
    struct stat status;

    if (!locate(command, search_path, path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getgid()))
        return "a set-uid or set-gid program: its MPI calls cannot be counted";

    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    const char *const obstacle = examine(fd);
    close(fd);
    return obstacle;
}
