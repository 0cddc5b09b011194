#include "common/network.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/text.h"

struct port_kind {
    const char *files[NET_COUNTERS];
    uint64_t bytes_per_unit;
};

static const struct port_kind ethernet = {{"statistics/tx_bytes", "statistics/rx_bytes",
                                           "statistics/tx_packets", "statistics/rx_packets"},
                                          1};
/* RoCE ports count only RDMA here, which bypasses their Ethernet interface's statistics. */
static const struct port_kind infiniband = {{"counters/port_xmit_data", "counters/port_rcv_data",
                                             "counters/port_xmit_packets",
                                             "counters/port_rcv_packets"},
                                            4};

static bool read_number(const char *directory, const char *name, uint64_t *number)
{
    char path[PATH_MAX];
    char text[32] = "";

    snprintf(path, sizeof path, "%s/%s", directory, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    return size > 0 && text_to_number(text_trim(text), UINT64_MAX, number);
}

/* The caller calls globfree. */
static glob_t find(const char *directory, const char *pattern)
{
    char whole[PATH_MAX];
    glob_t found = {0};

    snprintf(whole, sizeof whole, "%s/%s", directory, pattern);
    glob(whole, GLOB_NOSORT | GLOB_NOESCAPE, NULL, &found);
    return found;
}

static bool exists(const char *directory, const char *pattern)
{
    glob_t found = find(directory, pattern);
    const bool any = found.gl_pathc > 0;

    globfree(&found);
    return any;
}

static bool read_port(struct network *network, const char *directory, const struct port_kind *kind)
{
    struct network_port now = {.id = hash_bytes(HASH_SEED, directory, strlen(directory))};
    unsigned i = 0;

    for (int c = 0; c < NET_COUNTERS; c++) {
        if (!read_number(directory, kind->files[c], &now.raw[c]))
            return false;
        now.raw[c] *= c <= NET_RECEIVED ? kind->bytes_per_unit : 1;
    }
    while (i < network->port_count && network->ports[i].id != now.id)
        i++;
    if (i == NETWORK_MAX_PORTS)
        return true;
    const struct network_port *const before = i < network->port_count ? &network->ports[i] : &now;
    for (int c = 0; c < NET_COUNTERS; c++) {
        network->moved[c] += now.raw[c] - (now.raw[c] >= before->raw[c] ? before->raw[c] : 0);
        network->raw[c] += now.raw[c];
    }
    network->ports[i] = now;
    network->port_count += i == network->port_count;
    return true;
}

/* Returns how many there are. */
static unsigned read_ethernet(struct network *network, const char *sysfs, bool hardware)
{
    glob_t found = find(sysfs, "class/net/*");
    unsigned count = 0;
    uint64_t type;

    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *const interface = found.gl_pathv[i];
        if (read_number(interface, "type", &type) && type == ARPHRD_ETHER &&
            exists(interface, "device") == hardware && !exists(interface, "lower_*"))
            count += read_port(network, interface, &ethernet);
    }
    globfree(&found);
    return count;
}

/* Soft RoCE and soft iWARP have a parent, which is an Ethernet interface that has counted them. */
static bool read_infiniband(struct network *network, const char *sysfs, unsigned *count,
                            struct error *error)
{
    glob_t found = find(sysfs, "class/infiniband/*/ports/*");
    bool ok = true;

    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        const char *const port = found.gl_pathv[i];
        if (read_port(network, port, &infiniband))
            ++*count;
        else if (!exists(port, "../../parent"))
            ok = fail(error, "%s has no counters that we can read", port);
    }
    globfree(&found);
    return ok;
}

bool network_read(struct network *network, const char *sysfs, struct error *error)
{
    if (exists(sysfs, "class/cxi/*"))
        return fail(error, "we cannot read Slingshot's counters");
    memset(network->raw, 0, sizeof network->raw);
    unsigned count = read_ethernet(network, sysfs, true);
    if (!read_infiniband(network, sysfs, &count, error))
        return false;
    return count > 0 || read_ethernet(network, sysfs, false) > 0 ||
           fail(error, "there is no network interface under %s", sysfs);
}
