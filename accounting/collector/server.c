#include "accounting/collector/server.h"

#include <event2/listener.h>
#include <event2/thread.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "accounting/collector/clients.h"
#include "accounting/collector/keeper.h"
#include "accounting/collector/log.h"
#include "accounting/collector/settings.h"

/* Every node of a large step calls at once. The kernel lowers the backlog to its own limit. */
enum { BACKLOG = 65535, MOST_CLIENTS = 32768 };

enum { STOP_SECONDS = 5 };

struct server {
    struct event_base *loop;
    const struct config *config;
    GPtrArray *reloaded; /* settings stay until the end, since any thread may still use them */
    struct event *signals[3];
    struct helper *helper;
    struct clients *clients;
    struct keeper *keeper;
    struct evconnlistener *listener;
};

int server_listen(uint32_t port, struct error *error)
{
    const int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    const struct sockaddr_in6 any6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    const struct sockaddr_in any4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    const int on = 1;
    const int off = 0;
    const int fd6 = socket(AF_INET6, type, 0);
    const int fd = fd6 >= 0 ? fd6 : socket(AF_INET, type, 0);

    if (fd6 >= 0)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        (fd6 >= 0 ? bind(fd, (const struct sockaddr *)&any6, sizeof any6)
                  : bind(fd, (const struct sockaddr *)&any4, sizeof any4)) == 0 &&
        listen(fd, BACKLOG) == 0)
        return fd;
    error_set(error, "cannot use port %u: %m; is another mpiacctd running? See CollectorPort",
              port);
    if (fd >= 0)
        close(fd);
    return -1;
}

/* Half of the descriptors are left for the store's readers and for munge. */
static size_t room_for_clients(void)
{
    struct rlimit files = {0};

    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, (rlim_t)2 * MOST_CLIENTS);
    setrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur / 2;
}

static void on_connection(struct evconnlistener *listener, evutil_socket_t fd,
                          struct sockaddr *address, int size, void *clients)
{
    (void)listener;
    clients_accept(clients, fd, address, (socklen_t)size);
}

static void on_failure(struct evconnlistener *listener, void *clients)
{
    (void)listener, (void)clients;
    log_problem("cannot accept a connection", g_strerror(errno));
}

static void reload(struct server *server)
{
    struct config *const config = settings_reload(server->config);

    if (!config)
        return;
    g_ptr_array_add(server->reloaded, config);
    server->config = config;
    clients_configure(server->clients, config);
    keeper_configure(server->keeper, config);
    if (server->helper)
        helper_configure(server->helper, config);
}

/* munge or the store may keep a thread waiting for minutes. Nothing is lost by leaving it: a record
 * that has not been acknowledged stays with its node. */
static void *cut_stop_short(G_GNUC_UNUSED void *unused)
{
    g_usleep((gulong)STOP_SECONDS * G_USEC_PER_SEC);
    log_line(LOG_WARNING, "stopped without waiting longer for munge or the store");
    _exit(EXIT_SUCCESS);
}

static void on_signal(evutil_socket_t number, short what, void *context)
{
    struct server *const server = context;

    (void)what;
    if (number == SIGHUP)
        reload(server);
    else
        event_base_loopbreak(server->loop);
}

static struct event *catch_signal(struct server *server, int number)
{
    struct event *const event = evsignal_new(server->loop, number, on_signal, server);

    evsignal_add(event, NULL);
    return event;
}

static bool start(struct server *server, int fd, const struct config *config, struct error *error)
{
    if (config->uses_slurmdbd) {
        server->helper = helper_create(server->loop, config, error);
        if (!server->helper)
            return false;
    } else {
        log_line(LOG_NOTICE, "slurm.conf is unreadable or names no slurmdbd, so jobs get no "
                             "account, state or summary");
    }
    server->clients =
        clients_create(server->loop, config, server->helper, room_for_clients(), error);
    if (!server->clients)
        return false;
    server->listener = evconnlistener_new(server->loop, on_connection, server->clients,
                                          LEV_OPT_CLOSE_ON_EXEC, 0, fd);
    if (!server->listener)
        return fail(error, "cannot listen on port %u: %m", config->collector_port);
    evconnlistener_set_error_cb(server->listener, on_failure);
    return true;
}

bool server_run(int fd, const struct config *config, struct error *error)
{
    struct server server = {.loop = evthread_use_pthreads() == 0 ? event_base_new() : NULL,
                            .config = config};

    if (!server.loop)
        return fail(error, "cannot start the event loop: %m");
    server.reloaded = g_ptr_array_new_with_free_func(settings_destroy);
    server.signals[0] = catch_signal(&server, SIGTERM);
    server.signals[1] = catch_signal(&server, SIGINT);
    server.signals[2] = catch_signal(&server, SIGHUP);
    const bool ok = start(&server, fd, config, error);
    if (ok) {
        log_line(LOG_INFO, "serving %s on port %u", config->storage, config->collector_port);
        server.keeper = keeper_create(config);
        event_base_dispatch(server.loop);
        g_thread_unref(g_thread_new("stop", cut_stop_short, NULL));
        keeper_destroy(server.keeper);
        evconnlistener_free(server.listener);
    }
    close(fd);
    clients_destroy(server.clients);
    helper_destroy(server.helper);
    for (size_t i = 0; i < G_N_ELEMENTS(server.signals); i++)
        event_free(server.signals[i]);
    g_ptr_array_unref(server.reloaded);
    event_base_free(server.loop);
    return ok;
}
