#include "pmpi/courier.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

uint32_t courier_number(const char *variable)
{
    uint32_t number = 0;

    /* Not strtoul, which new headers turn into a symbol that an older libc lacks. */
    for (const char *c = getenv(variable); c && *c >= '0' && *c <= '9'; c++)
        number = number * 10 + (uint32_t)(*c - '0');
    return number;
}

uint32_t courier_task(void)
{
    return courier_number("SLURM_LOCALID");
}

bool courier_wanted(void)
{
    return getenv(STEP_SOCKET_VARIABLE) || getenv(RUN_SOCKET_VARIABLE);
}

static bool send_to(const char *path, struct notice *notice, int fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct iovec part = {notice, sizeof *notice};
    struct msghdr message = {
        .msg_name = &address, .msg_namelen = sizeof address, .msg_iov = &part, .msg_iovlen = 1};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    const struct timeval patience = {.tv_sec = 1};

    if (!path || strlen(path) >= sizeof address.sun_path)
        return false;
    memcpy(address.sun_path, path, strlen(path) + 1);
    if (fd >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *const rights = CMSG_FIRSTHDR(&message);
        *rights = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    }

    const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0)
        return false;
    setsockopt(sender, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    const bool sent = sendmsg(sender, &message, MSG_NOSIGNAL) >= 0;
    close(sender);
    return sent;
}

/* MPICH's mpirun copies the batch step's environment over that of the step it starts, but leaves
 * SLURM_STEP_ID, which a batch step lacks. So the ids are a better guide than the variable. */
static void send_to_step(struct notice *notice, int fd)
{
    const char *const path = getenv(STEP_SOCKET_VARIABLE);
    const char *const slash = path ? strrchr(path, '/') : NULL;
    const char *const job = getenv("SLURM_JOB_ID");
    const char *const step = getenv("SLURM_STEP_ID");
    char by_ids[sizeof(struct sockaddr_un)];

    if (slash && job && step) {
        snprintf(by_ids, sizeof by_ids, "%.*s/%s.%s", (int)(slash - path), path, job, step);
        if (send_to(by_ids, notice, fd) || strcmp(by_ids, path) == 0)
            return;
    }
    send_to(path, notice, fd);
}

void courier_send(struct notice *notice, int fd)
{
    const int saved_errno = errno;

    notice->magic = LEDGER_MAGIC;
    notice->task = courier_task();
    send_to_step(notice, fd);
    send_to(getenv(RUN_SOCKET_VARIABLE), notice, fd);
    errno = saved_errno;
}

void courier_note(const char *format, ...)
{
    struct notice notice = {0};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(notice.note, sizeof notice.note, format, arguments);
    va_end(arguments);
    courier_send(&notice, -1);
}
