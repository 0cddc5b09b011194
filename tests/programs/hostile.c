/* A job that misuses the plugin's socket and PMIx. Its argument names the misdeed. With a second,
 * it then prints slurmstepd's pid and waits until a file of that name exists. */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/notice.h"
#include "pmix_hooks/route.h"
#include "tests/unit/ledgers.h"

#define SEALED (F_SEAL_SHRINK | F_SEAL_GROW)

enum { MOST_DESCRIPTORS = 253 };

static struct ledger ledger;

static void need(bool ok, const char *what)
{
    if (ok)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

/* Waits for room, however long that takes. */
static void post(const void *data, size_t size, int fd, size_t copies)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_DESCRIPTORS * sizeof fd)] = {0};
    struct iovec part = {(void *)data, size};
    struct msghdr message = {&address, sizeof address, &part, 1, control, .msg_controllen = 0};
    const int sender = socket(AF_UNIX, SOCK_DGRAM, 0);
    const char *const path = getenv(STEP_SOCKET_PREFIX "1");

    need(path, "the socket of step 0");
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    if (copies > 0) {
        message.msg_controllen = CMSG_SPACE(copies * sizeof fd);
        struct cmsghdr *const rights = CMSG_FIRSTHDR(&message);
        *rights = (struct cmsghdr){CMSG_LEN(copies * sizeof fd), SOL_SOCKET, SCM_RIGHTS};
        for (size_t i = 0; i < copies; i++)
            memcpy(CMSG_DATA(rights) + i * sizeof fd, &fd, sizeof fd);
    }
    need(sendmsg(sender, &message, 0) >= 0, "sendmsg");
    close(sender);
}

static void post_file(int fd, unsigned times)
{
    const struct notice notice = {LEDGER_MAGIC, .task = UINT64_MAX};

    while (times-- > 0)
        post(&notice, sizeof notice, fd, 1);
    close(fd);
}

static int ledger_file(off_t size, int seals)
{
    const int fd = memfd_create("ledger", MFD_ALLOW_SEALING);

    need(write(fd, &ledger, ledger_size(&ledger.header)) > 0 && ftruncate(fd, size) == 0 &&
             fcntl(fd, F_ADD_SEALS, seals) == 0,
         "memfd");
    return fd;
}

/* From a process that then ends, so that they are read. */
static void post_ranks(unsigned count)
{
    if (fork() == 0) {
        post_file(ledger_file(sizeof ledger, SEALED), count);
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
}

static void make_rank(void)
{
    ledger_begin(&ledger, 0, 1);
    ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1, .sent = 100));
}

/* Nine descriptors to refuse, and then a ledger that claims to have used no CPU time. */
static void garbage(void)
{
    int ends[2];

    prctl(PR_SET_NAME, ") 9 9 9\n) 9 9 9");
    memset(&ledger, 0xff, sizeof ledger);
    post("", 0, -1, 0);
    post(&ledger, 100000, -1, 0);
    post(&ledger, sizeof(struct notice), STDIN_FILENO, MOST_DESCRIPTORS);
    need(pipe(ends) == 0, "pipe");
    post_file(ends[0], 1);
    post_file(open("/", O_RDONLY), 1);
    post_file(open("/dev/zero", O_RDONLY), 1);
    post_file(open("/etc/shadow", O_PATH), 1);
    post_file(ledger_file(sizeof ledger, SEALED), 1);
    make_rank();
    post_file(ledger_file(sizeof ledger, F_SEAL_GROW), 1);
    post_file(ledger_file((off_t)1 << 40, SEALED), 1);
    post_file(ledger_file(1, SEALED), 1);

    ledger.header.usage.value[USAGE_PEAK] = 1;
    memset(&ledger.header.earlier, UINT8_MAX, sizeof ledger.header.earlier);
    strcpy(ledger.header.program, "\033[2J'--");
    post_file(ledger_file(sizeof ledger, SEALED), 1);
    while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) < 200 * NS_PER_MS)
        continue;
}

static void descriptors(void)
{
    make_rank();
    post_file(ledger_file(sizeof ledger, SEALED), 6000);
}

/* As many ranks as a step may have, and then more regions and peers than it may. */
static void memory(void)
{
    make_rank();
    for (int i = 0; i < 262; i++)
        post_ranks(500);
    for (uint32_t i = 0; ledger.header.used < LEDGER_MAX_ENTRIES; i++) {
        struct ledger_entry *const entry = &ledger.entries[ledger.header.used++];
        entry->kind = i < LEDGER_MAX_REGIONS ? ENTRY_REGION : ENTRY_PEERS;
        if (entry->kind == ENTRY_REGION)
            snprintf(entry->region.name, sizeof entry->region.name, "%u", i);
        for (uint32_t k = 0; entry->kind == ENTRY_PEERS && k < PEERS_PER_ENTRY; k++)
            entry->peers[k] = (struct ledger_peer){1, 1, i * PEERS_PER_ENTRY + k};
    }
    post_ranks(40);
}

/* Ledgers that each take long to read, since every thread is in a call that has no cell. */
static void slow_ranks(unsigned count)
{
    ledger_begin(&ledger, 0, 1);
    ledger.header.state = LEDGER_RUNNING;
    for (int i = 0; i < 1024; i++)
        ledger_add_thread(&ledger, 1)->open_call = 1;
    while (ledger.header.used < LEDGER_MAX_ENTRIES)
        ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1));
    post_ranks(count);
}

static void slow(void)
{
    slow_ranks(200);
}

/* Whoever closes such a socket last waits for an hour, unless that is by exiting. */
static void post_lingering(const struct sockaddr_in *address)
{
    const int fd = socket(AF_INET, SOCK_STREAM, 0);

    need(connect(fd, (const struct sockaddr *)address, sizeof *address) == 0, "connect");
    while (send(fd, &ledger, sizeof ledger, MSG_DONTWAIT) > 0)
        continue;
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){true, 3600}, sizeof(struct linger));
    post("", 1, fd, 1);
    _exit(EXIT_SUCCESS);
}

/* Slow ledgers keep the plugin busy until the senders have gone. The listener lasts in its queue.
 */
static void linger(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);

    need(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 8) == 0 &&
             getsockname(listener, (struct sockaddr *)&address, &size) == 0,
         "loopback");
    slow_ranks(8);
    for (int i = 0; i < 8; i++) {
        if (fork() == 0)
            post_lingering(&address);
        wait(NULL);
    }
    post_file(listener, 1);
}

/* Each of four tasks puts something else under the plugin's key. */
static void values(void)
{
    static char text[1 << 20];
    const pmix_key_t key = ROUTE_KEY;
    pmix_proc_t self;

    memset(text, 'x', sizeof text - 1);
    pmix_value_t choices[] = {
        {PMIX_BYTE_OBJECT, .data.bo = {text, sizeof text}},
        {PMIX_BYTE_OBJECT, .data.bo = {text, 1}},
        {PMIX_STRING, .data.string = text},
        {PMIX_UINT64, .data.uint64 = 1},
    };
    need(PMIx_Init(&self, NULL, 0) == PMIX_SUCCESS &&
             PMIx_Put(PMIX_REMOTE, key, &choices[self.rank % 4]) == PMIX_SUCCESS &&
             PMIx_Commit() == PMIX_SUCCESS && PMIx_Finalize(NULL, 0) == PMIX_SUCCESS,
         "PMIx");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*commit)(void);
    } misdeeds[] = {{"garbage", garbage}, {"descriptors", descriptors}, {"memory", memory},
                    {"slow", slow},       {"linger", linger},           {"values", values}};

    for (size_t i = 0; argc > 1 && i < sizeof misdeeds / sizeof *misdeeds; i++)
        if (strcmp(argv[1], misdeeds[i].name) == 0)
            misdeeds[i].commit();
    if (argc < 3)
        return EXIT_SUCCESS;
    printf("%d\n", (int)getppid());
    fflush(stdout);
    while (access(argv[2], F_OK) != 0)
        usleep(10000);
    return EXIT_SUCCESS;
}
