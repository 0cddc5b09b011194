/* The traffic on a node's network interfaces, from sysfs. It uses libc alone, since ranks use it.
 *
 * Only hardware counts: Ethernet interfaces that have a device, and InfiniBand and RoCE ports. So
 * no byte counts twice through a bond, bridge, VLAN, tunnel or IPoIB. A node that has no such
 * interface, as in a container, counts the virtual ones that rest on no other. */
#ifndef MPIACCT_COMMON_NETWORK_H
#define MPIACCT_COMMON_NETWORK_H

#include <stdint.h>

#include "common/error.h"

/* In the order of the NET metrics. */
enum { NET_SENT, NET_RECEIVED, NET_PACKETS_OUT, NET_PACKETS_IN, NET_COUNTERS };
enum { NETWORK_MAX_PORTS = 128 };

/* All zero before the first reading. */
struct network {
    uint64_t moved[NET_COUNTERS]; /* since the first reading */
    uint64_t raw[NET_COUNTERS];   /* the sum of the counters themselves, at the last */
    unsigned port_count;
    struct network_port {
        uint64_t id;
        uint64_t raw[NET_COUNTERS];
    } ports[NETWORK_MAX_PORTS];
};

/* Takes a reading under sysfs, which is "/sys" but in tests. A counter that has gone back was
 * reset, and counts from zero. Fails if the node has a fabric whose counters we cannot read. */
bool network_read(struct network *network, const char *sysfs, struct error *error);

#endif
