#include "accounting/node/inbox.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

int inbox_open(const char *path, uid_t uid, struct error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const int on = 1;

    if (strlen(path) >= sizeof address.sun_path) {
        error_set(error, "the socket's path %s is longer than %zu bytes", path,
                  sizeof address.sun_path - 1);
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path) + 1);
    unlink(path); /* a requeued job's, if its slurmstepd died */

    /* Linux gives the file the socket's own mode, so it is never open to others. */
    const int inbox = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (inbox >= 0 && fchmod(inbox, 0600) == 0 &&
        setsockopt(inbox, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0 &&
        bind(inbox, (const struct sockaddr *)&address, sizeof address) == 0 &&
        lchown(path, uid, (gid_t)-1) == 0)
        return inbox;
    error_set(error, "cannot make the socket %s: %m", path);
    if (inbox >= 0)
        close(inbox);
    return -1;
}

static void take_descriptors(const struct cmsghdr *part, struct letter *letter)
{
    for (size_t at = 0; CMSG_LEN(at + sizeof letter->fd) <= part->cmsg_len;
         at += sizeof letter->fd) {
        if (letter->fd >= 0)
            close(letter->fd);
        memcpy(&letter->fd, CMSG_DATA(part) + at, sizeof letter->fd);
    }
}

bool inbox_take(int inbox, struct letter *letter)
{
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
    struct iovec body = {&letter->notice, sizeof letter->notice};
    struct msghdr message = {.msg_iov = &body,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct ucred sender = {0};

    *letter = (struct letter){.fd = -1};
    const ssize_t size = recvmsg(inbox, &message, MSG_CMSG_CLOEXEC);
    if (size < 0)
        return false;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
        else if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_RIGHTS)
            take_descriptors(part, letter);
    }
    letter->notice.note[sizeof letter->notice.note - 1] = '\0';
    if (size == sizeof letter->notice && letter->notice.magic == LEDGER_MAGIC)
        letter->pid = sender.pid;
    return true;
}
