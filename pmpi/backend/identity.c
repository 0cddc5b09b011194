#include "pmpi/backend/identity.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/hash.h"
#include "pmpi/backend/abi.h"
#include "pmpi/courier.h"

static uint64_t hash_variable(uint64_t hash, const char *name)
{
    const char *const value = getenv(name);
    return value ? hash_bytes(hash, value, strlen(value) + 1) : hash;
}

/* MPICH's mpirun gives a run no name. One that is all on this node has a proxy of its own, at the
 * other end of PMI_FD. Returns its pid, or 0. */
static pid_t own_proxy(uint32_t size)
{
    struct ucred peer = {0};
    socklen_t length = sizeof peer;

    if (courier_number("MPI_LOCALNRANKS") == size && getenv("PMI_FD"))
        getsockopt((int)courier_number("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer, &length);
    return peer.pid;
}

/* What the launcher tells all ranks of a run alike. Runs that still come out the same, such as two
 * programs in turn in one task, are told apart on the node by their order. */
static uint64_t name_run(const struct ledger_header *header)
{
    uint64_t hash = hash_bytes(HASH_SEED, &header->size, sizeof header->size);
    const pid_t proxy = own_proxy(header->size);

    hash = hash_variable(hash_bytes(hash, &proxy, sizeof proxy), "PMI_SPAWNED");
    /* Open MPI 4's mpirun has only 16 bits of its own in the namespace, so its address goes in.
     * Under it a run spans steps. */
    if (getenv("PMIX_NAMESPACE"))
        return hash_variable(hash_variable(hash, "PMIX_NAMESPACE"), "OMPI_MCA_orte_hnp_uri");
    const uint32_t step = courier_step();
    return hash_bytes(hash, &step, sizeof step);
}

/* The start of the library's own description: "Open MPI v4.1.4, package: ..." or
 * "MPICH Version:<tab>4.0.2<newline>...". */
static void name_library(char *name, size_t size)
{
    enum { LONGEST_DESCRIPTION = 16384 }; /* twice any ABI's MPI_MAX_LIBRARY_VERSION_STRING */
    char *const description = calloc(1, LONGEST_DESCRIPTION);
    char *rest = description;
    int length;

    if (!description || real.MPI_Get_library_version(description, &length) != MPI_SUCCESS)
        rest = NULL;
    for (char *line = strsep(&rest, ",\n"), *word; (word = strsep(&line, " \t"));) {
        const size_t used = strlen(name);
        word += word[0] == 'v' && word[1] >= '0' && word[1] <= '9';
        if (*word && strcmp(word, "Version:") != 0)
            snprintf(name + used, size - used, "%s%s", used ? " " : "", word);
    }
    free(description);
}

static bool may_use(const cpu_set_t *sets, size_t size, size_t cpu)
{
    return CPU_ISSET_S(cpu, size, sets);
}

/* The list stays empty if it does not fit. */
static void list_cpus(char *list, size_t size)
{
    cpu_set_t sets[8];
    size_t used = 0;

    if (sched_getaffinity(0, sizeof sets, sets) != 0)
        return;
    for (size_t cpu = 0; cpu < 8 * sizeof sets && used < size; cpu++) {
        const size_t first = cpu;
        if (!may_use(sets, sizeof sets, cpu))
            continue;
        while (may_use(sets, sizeof sets, cpu + 1))
            cpu++;
        used += (size_t)snprintf(list + used, size - used, "%s%zu", used ? "," : "", first);
        if (cpu > first && used < size)
            used += (size_t)snprintf(list + used, size - used, "-%zu", cpu);
    }
    if (used >= size)
        *list = '\0';
}

void identity_write(struct ledger_header *header, int rank, int size)
{
    header->rank = (uint32_t)rank;
    header->size = (uint32_t)size;
    header->run = name_run(header);
    list_cpus(header->cpus, sizeof header->cpus);
    name_library(header->library, sizeof header->library);
}
