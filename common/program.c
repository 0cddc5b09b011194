#include "common/program.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

#define NOT_COUNTED ": its MPI calls cannot be counted"

/* No MPI is smaller than the first. */
enum { LEAST_WITH_MPI = 1 << 20, MOST_SEARCHED = 32 << 20, MOST_SECTIONS = 128, CHUNK = 8192 };

bool program_locate(const char *command, const char *search_path, char path[PATH_MAX])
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

static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
    return pread(fd, to, size, (off_t)offset) == (ssize_t)size;
}

static bool is_static(int fd, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;

    for (unsigned i = 0; i < header->e_phnum; i++)
        if (!read_at(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) ||
            segment.p_type == PT_INTERP)
            return false;
    return true;
}

/* Not inlined, to spare the stack of a caller that does not search. */
__attribute__((noinline)) static bool section_has(int fd, const Elf64_Shdr *section,
                                                  const char *text)
{
    const size_t length = strlen(text);
    const uint64_t end = least(section->sh_size, MOST_SEARCHED);
    char chunk[CHUNK];

    for (uint64_t at = 0; at < end; at += CHUNK - length) {
        const size_t size = least(end - at, CHUNK);
        if (!read_at(fd, chunk, size, section->sh_offset + at))
            return false;
        if (memmem(chunk, size, text, length))
            return true;
    }
    return false;
}

/* Every MPI has the names of its communicators among its constants, and stripping leaves those.
 * The names of the libraries that a program needs come before its constants. */
static bool has_own_mpi(int fd, const Elf64_Ehdr *header)
{
    const Elf64_Xword kind = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR;
    Elf64_Shdr section;

    for (unsigned i = 0; i < least(header->e_shnum, MOST_SECTIONS); i++) {
        if (!read_at(fd, &section, sizeof section, header->e_shoff + i * sizeof section))
            return false;
        if ((section.sh_flags & kind) != SHF_ALLOC)
            continue;
        if (section.sh_type == SHT_STRTAB && section_has(fd, &section, "libmpi"))
            return false;
        if (section.sh_type == SHT_PROGBITS && section_has(fd, &section, "MPI_COMM_SELF"))
            return true;
    }
    return false;
}

static const char *examine(int fd, bool search)
{
    Elf64_Ehdr header;

    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "a 32-bit program" NOT_COUNTED;
    if (is_static(fd, &header))
        return "a statically linked program" NOT_COUNTED;
    if (search && has_own_mpi(fd, &header))
        return "a program whose MPI is linked statically" NOT_COUNTED;
    return NULL;
}

const char *program_obstacle(const char *path, bool is_rank)
{
    struct stat status;

    /* Before glibc 2.33, stat is not in the shared libc. */
    if (syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getgid()))
        return "a set-uid or set-gid program" NOT_COUNTED;

    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    const char *const obstacle = examine(fd, is_rank && status.st_size >= LEAST_WITH_MPI);
    close(fd);
    return obstacle;
}

const char *program_task_obstacle(const char *command, const char *search_path)
{
    char path[PATH_MAX];

    return program_locate(command, search_path, path) ? program_obstacle(path, true) : NULL;
}
