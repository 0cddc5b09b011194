/* The bytes of each kind of call: the meanings of functions.txt, by the rules of docs/counting.md.
 * They run after a call has succeeded, and read no argument that this rank may leave undefined. */
#ifndef MPIACCT_PMPI_BACKEND_TRAFFIC_H
#define MPIACCT_PMPI_BACKEND_TRAFFIC_H

#include "pmpi/backend/book.h"
#include "pmpi/backend/routes.h"

/* When the received bytes count. */
enum arrival {
    AT_START,
    AT_END,         /* when the request completes */
    BY_STATUS,      /* then too, but received is only the buffer's size: the status has the truth */
    BY_FILE_STATUS, /* the lesser of received and the status's count */
};

struct traffic {
    uint64_t sent;
    uint64_t received;
    struct ledger_peer *peer; /* if it is a message */
    uint8_t arrival;
    bool is_message;
};

#define NO_TRAFFIC ((struct traffic){0})

/* What decides the size class. */
ALWAYS_INLINE uint64_t traffic_size(struct traffic traffic)
{
    return traffic.sent > traffic.received ? traffic.sent : traffic.received;
}

/* More than there was room for is a failure, though a library may have kept quiet about it. */
ALWAYS_INLINE uint64_t message_bytes(const MPI_Status *status, uint64_t room)
{
    const uint64_t bytes = status_bytes(status);
    return likely(bytes <= room) ? bytes : 0;
}

/* What a successful operation has brought. MPI-IO leaves a status's other members as they were,
 * so there it may seem cancelled. */
ALWAYS_INLINE uint64_t bytes_arrived(struct traffic traffic, const MPI_Status *status)
{
    if (likely(traffic.arrival == BY_STATUS))
        return unlikely(status_cancelled(status)) ? 0 : message_bytes(status, traffic.received);
    if (traffic.arrival != BY_FILE_STATUS)
        return traffic.received;
    return least(status_bytes(status), traffic.received);
}

ALWAYS_INLINE struct traffic payload(uint64_t sent, uint64_t received)
{
    return (struct traffic){.sent = sent, .received = received};
}

ALWAYS_INLINE struct traffic message(struct address peer, MPI_Count sent, MPI_Datatype sent_type,
                                     MPI_Count received, MPI_Datatype received_type)
{
    if (unlikely(peer.rank == MPI_PROC_NULL))
        return NO_TRAFFIC;
    return (struct traffic){buffer_size(sent, sent_type), buffer_size(received, received_type),
                            route_to(peer), AT_START, true};
}

/* Point-to-point calls and files. */

ALWAYS_INLINE struct traffic send_to(MPI_Count count, MPI_Datatype type, struct address peer)
{
    return message(peer, count, type, 0, type);
}

ALWAYS_INLINE struct traffic receive(MPI_Count count, MPI_Datatype type)
{
    return (struct traffic){.received = buffer_size(count, type), .arrival = BY_STATUS};
}

ALWAYS_INLINE struct traffic receive_parts(MPI_Count count, MPI_Datatype type, int source)
{
    return (struct traffic){.received = source == MPI_PROC_NULL ? 0 : buffer_size(count, type),
                            .arrival = AT_END};
}

ALWAYS_INLINE struct traffic exchange(MPI_Count count, MPI_Datatype type, struct address dest,
                                      MPI_Count room, MPI_Datatype room_type)
{
    struct traffic traffic = send_to(count, type, dest);

    traffic.received = buffer_size(room, room_type);
    traffic.arrival = BY_STATUS;
    return traffic;
}

/* Where the status says nothing, the buffer's size is the best that can be had. A receive of our
 * own in its place would end programs that run now, since MPICH's also hides a truncation. With
 * nothing to send, the call is a plain receive. */
ALWAYS_INLINE struct traffic exchange_later(MPI_Count count, MPI_Datatype type, struct address dest,
                                            MPI_Count room, MPI_Datatype room_type, int source)
{
    struct traffic traffic = exchange(count, type, dest, room, room_type);

    if (source == MPI_PROC_NULL) {
        traffic.received = 0;
        traffic.arrival = AT_END;
    } else if (dest.rank != MPI_PROC_NULL && !isendrecv_has_status()) {
        traffic.arrival = AT_END;
        book_remark("MPICH hides how much MPI_Isendrecv receives: its whole buffers are counted");
    }
    return traffic;
}

ALWAYS_INLINE struct traffic file_write(MPI_Count count, MPI_Datatype type)
{
    return payload(buffer_size(count, type), 0);
}

/* For a call that has made a communicator or window whose ranks are those of comm. */
ALWAYS_INLINE struct traffic same_ranks(MPI_Comm comm, uintptr_t made)
{
    routes_copy(KEY(comm), made);
    return NO_TRAFFIC;
}

ALWAYS_INLINE struct traffic same_ranks_unless(bool reordered, MPI_Comm comm, uintptr_t made)
{
    return reordered ? NO_TRAFFIC : same_ranks(comm, made);
}

/* One-sided calls. */

ALWAYS_INLINE struct traffic get(MPI_Count count, MPI_Datatype type, struct address target)
{
    return message(target, 0, type, count, type);
}

ALWAYS_INLINE struct traffic fetch(MPI_Count count, MPI_Datatype type, MPI_Count got,
                                   MPI_Datatype got_type, struct address target, MPI_Op op)
{
    return message(target, op == MPI_NO_OP ? 0 : count, type, got, got_type);
}

ALWAYS_INLINE struct traffic swap(MPI_Datatype type, struct address target)
{
    return message(target, 2, type, 1, type);
}

/* Collectives. A buffer has a block for each rank, described in one of three ways. */

struct blocks {
    MPI_Count count;
    const void *counts;
    size_t count_size; /* of an int or an MPI_Count; 0 if all blocks are alike */
    MPI_Datatype type;
    const MPI_Datatype *types;
};

#define EVEN(n, t) ((struct blocks){.count = (n), .type = (t)})
#define VARIED(n, t) ((struct blocks){.counts = (n), .count_size = sizeof *(n), .type = (t)})
#define MIXED(n, t) ((struct blocks){.counts = (n), .count_size = sizeof *(n), .types = (t)})

ALWAYS_INLINE MPI_Count block_count(struct blocks blocks, int i)
{
    if (blocks.count_size == 0)
        return blocks.count;
    return blocks.count_size == sizeof(int) ? ((const int *)blocks.counts)[i]
                                            : ((const MPI_Count *)blocks.counts)[i];
}

ALWAYS_INLINE uint64_t one_block(struct blocks blocks, int i)
{
    const MPI_Count count = block_count(blocks, i);
    return count > 0 ? buffer_size(count, blocks.types ? blocks.types[i] : blocks.type) : 0;
}

ALWAYS_INLINE uint64_t all_blocks(struct blocks blocks, int number)
{
    uint64_t bytes = 0;
    MPI_Count count = 0;

    if (blocks.count_size == 0)
        return buffer_size(blocks.count * number, blocks.type);
    if (blocks.types) {
        for (int i = 0; i < number; i++)
            bytes += one_block(blocks, i);
        return bytes;
    }
    for (int i = 0; i < number; i++)
        count += block_count(blocks, i);
    return buffer_size(count, blocks.type);
}

/* On an intercommunicator the root has no block of its own, and its group takes no part. */
struct role {
    bool root;
    bool member;
};

ALWAYS_INLINE struct role role_of(int root, const struct comm *comm)
{
    if (comm->inter)
        return (struct role){root == MPI_ROOT, root != MPI_ROOT && root != MPI_PROC_NULL};
    return (struct role){root == comm->rank, true};
}

ALWAYS_INLINE struct traffic broadcast(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    const struct role role = role_of(root, comm_of(comm));

    if (role.root)
        return payload(buffer_size(count, type), 0);
    return payload(0, role.member ? buffer_size(count, type) : 0);
}

ALWAYS_INLINE struct traffic reduce(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    const struct role role = role_of(root, comm_of(comm));
    const uint64_t bytes = role.root || role.member ? buffer_size(count, type) : 0;
    return payload(role.member ? bytes : 0, role.root ? bytes : 0);
}

ALWAYS_INLINE struct traffic allreduce(MPI_Count count, MPI_Datatype type)
{
    const uint64_t bytes = buffer_size(count, type);
    return payload(bytes, bytes);
}

ALWAYS_INLINE struct traffic exscan(MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    const uint64_t bytes = buffer_size(count, type);
    return payload(bytes, comm_of(comm)->rank > 0 ? bytes : 0);
}

ALWAYS_INLINE bool in_place(const void *buffer)
{
    return buffer == MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
}

/* In place, a rank's own block is its part of the other buffer. */
ALWAYS_INLINE uint64_t own_block(const void *buffer, struct blocks own, struct blocks each,
                                 const struct comm *comm)
{
    return in_place(buffer) ? one_block(each, comm->rank) : one_block(own, 0);
}

ALWAYS_INLINE struct traffic gather(const void *from, struct blocks own, struct blocks each,
                                    int root, MPI_Comm handle)
{
    const struct comm *const comm = comm_of(handle);
    const struct role role = role_of(root, comm);
    return payload(role.member ? own_block(from, own, each, comm) : 0,
                   role.root ? all_blocks(each, comm->peers) : 0);
}

ALWAYS_INLINE struct traffic scatter(const void *to, struct blocks own, struct blocks each,
                                     int root, MPI_Comm comm)
{
    const struct traffic reverse = gather(to, own, each, root, comm);
    return payload(reverse.received, reverse.sent);
}

ALWAYS_INLINE struct traffic allgather(const void *from, struct blocks own, struct blocks each,
                                       MPI_Comm handle)
{
    const struct comm *const comm = comm_of(handle);
    return payload(own_block(from, own, each, comm), all_blocks(each, comm->peers));
}

ALWAYS_INLINE struct traffic alltoall(const void *from, struct blocks out, struct blocks in,
                                      MPI_Comm comm)
{
    const int peers = comm_of(comm)->peers;
    const uint64_t received = all_blocks(in, peers);
    return payload(in_place(from) ? received : all_blocks(out, peers), received);
}

/* Its blocks are those of the local group, on an intercommunicator too. */
ALWAYS_INLINE struct traffic reduce_scatter(struct blocks blocks, MPI_Comm handle)
{
    const struct comm *const comm = comm_of(handle);
    return payload(all_blocks(blocks, comm->size), one_block(blocks, comm->rank));
}

ALWAYS_INLINE uint64_t neighbor_blocks(struct blocks blocks, struct neighbors neighbors)
{
    uint64_t bytes = 0;

    for (int i = 0; i < neighbors.count; i++)
        if (neighbors.ranks[i] != MPI_PROC_NULL)
            bytes += one_block(blocks, i);
    return bytes;
}

ALWAYS_INLINE struct traffic neighbor_allgather(struct blocks own, struct blocks in,
                                                MPI_Comm handle)
{
    const struct comm *const comm = comm_of(handle);
    return payload(neighbor_blocks(own, comm->out) > 0 ? one_block(own, 0) : 0,
                   neighbor_blocks(in, comm->in));
}

ALWAYS_INLINE struct traffic neighbor_alltoall(struct blocks out, struct blocks in, MPI_Comm handle)
{
    const struct comm *const comm = comm_of(handle);
    return payload(neighbor_blocks(out, comm->out), neighbor_blocks(in, comm->in));
}

#endif
