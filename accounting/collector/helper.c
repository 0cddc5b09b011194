#include "accounting/collector/helper.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accounting/collector/log.h"
#include "common/clock.h"

#define NAME "mpiacct-slurm"

enum { RIGHTS_WAIT_MS = 2000, LONGEST_PAUSE_SECONDS = 8, HEALTHY_SECONDS = 30 };

struct helper {
    struct event_base *loop;
    const struct config *config;
    /* These outlive each child, so that other threads can use them without a lock. */
    int wake_fd;
    int rights_fds[2]; /* ours, then the child's */
    struct event *restart;
    GPid pid;
    struct bufferevent *messages; /* the child's standard error, which ends when it does */
    uint64_t started;
    time_t pause;
};

static void restart_later(struct helper *helper)
{
    if (elapsed(helper->started, monotonic_ns()) > HEALTHY_SECONDS * NS_PER_S)
        helper->pause = 0;
    helper->pause = CLAMP(2 * helper->pause, 1, LONGEST_PAUSE_SECONDS);
    evtimer_add(helper->restart, &(struct timeval){.tv_sec = helper->pause});
}

/* All that the child has done is in the store, so it needs no warning. */
static int end_child(struct helper *helper)
{
    int status = 0;

    kill(helper->pid, SIGKILL);
    waitpid(helper->pid, &status, 0);
    bufferevent_free(helper->messages);
    helper->messages = NULL;
    return status;
}

static void on_message(struct bufferevent *messages, void *helper)
{
    (void)helper;
    for (char *line;
         (line = evbuffer_readln(bufferevent_get_input(messages), NULL, EVBUFFER_EOL_LF));
         free(line))
        log_problem(NAME, g_str_has_prefix(line, NAME ": ") ? line + strlen(NAME ": ") : line);
}

static void on_end(struct bufferevent *messages, short what, void *helper)
{
    const int status = end_child(helper);
    struct error how;

    (void)messages, (void)what;
    error_set(&how, "ended with %s %d; starting it again", WIFEXITED(status) ? "status" : "signal",
              WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    log_problem(NAME, how.text);
    restart_later(helper);
}

static void start_child(evutil_socket_t unused, short what, void *context)
{
    struct helper *const helper = context;
    const struct config *const config = helper->config;
    const char field[] = {(char)('0' + config->summary_field), '\0'};
    const char *const program = PKGLIBEXECDIR "/" NAME;
    const char *const arguments[] = {program, config->storage, config->cluster_name, field, NULL};
    const int ours[] = {helper->wake_fd, helper->rights_fds[1]};
    const int theirs[] = {CHANNEL_WAKE_FD, CHANNEL_RIGHTS_FD};
    g_autoptr(GError) failure = NULL;
    int messages_fd;

    (void)unused, (void)what;
    helper->started = monotonic_ns();
    if (!g_spawn_async_with_pipes_and_fds(NULL, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                          NULL, -1, -1, -1, ours, theirs, G_N_ELEMENTS(ours),
                                          &helper->pid, NULL, NULL, &messages_fd, &failure)) {
        log_problem(NAME, failure->message);
        restart_later(helper);
        return;
    }
    evutil_make_socket_nonblocking(messages_fd);
    helper->messages = bufferevent_socket_new(helper->loop, messages_fd, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(helper->messages, on_message, NULL, on_end, helper);
    bufferevent_enable(helper->messages, EV_READ);
}

struct helper *helper_create(struct event_base *loop, const struct config *config,
                             struct error *error)
{
    struct helper *const helper = g_new(struct helper, 1);

    *helper = (struct helper){loop,
                              config,
                              eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
                              {-1, -1},
                              .restart = evtimer_new(loop, start_child, helper)};
    if (helper->wake_fd < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, helper->rights_fds) != 0) {
        error_set(error, "cannot make a channel to " NAME ": %m");
        helper_destroy(helper);
        return NULL;
    }
    start_child(-1, 0, helper);
    return helper;
}

void helper_destroy(struct helper *helper)
{
    if (!helper)
        return;
    if (helper->messages)
        end_child(helper);
    event_free(helper->restart);
    close(helper->wake_fd);
    close(helper->rights_fds[0]);
    close(helper->rights_fds[1]);
    g_free(helper);
}

void helper_configure(struct helper *helper, const struct config *config)
{
    helper->config = config;
    if (!helper->messages)
        return; /* it is about to start */
    end_child(helper);
    start_child(-1, 0, helper);
}

void helper_wake(const struct helper *helper)
{
    eventfd_write(helper->wake_fd, 1);
}

bool helper_get_rights(const struct helper *helper, struct rights *rights)
{
    const uint32_t uid = rights->uid;
    const uint64_t deadline = monotonic_ns() + RIGHTS_WAIT_MS * NS_PER_MS;
    struct pollfd channel = {.fd = helper->rights_fds[0], .events = POLLIN};

    /* Answers that came too late may be old by now. */
    while (recv(channel.fd, rights, sizeof *rights, MSG_DONTWAIT) > 0)
        continue;
    if (send(channel.fd, &uid, sizeof uid, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        return false;
    while (poll(&channel, 1, (int)(elapsed(monotonic_ns(), deadline) / NS_PER_MS)) > 0 &&
           recv(channel.fd, rights, sizeof *rights, MSG_DONTWAIT) > 0)
        if (rights->uid == uid)
            return rights->known;
    return false;
}
