#include "accounting/cli/views.h"

#define PAYLOAD "Sent%8,Received%8"
#define TIMES "RankTime,UserCPU,SystemCPU,MPITime"
#define SPLIT "SentOnNode,SentOffNode,SentCollective"
#define WIRE SPLIT ",NetSent%8,NetPackets"
#define INTERNAL "Sent%8,SentInternal,MessagesInternal"
#define WAITING "Mean,Least,Most,EstWait,EstXfer"

#define RANK "JobID,Run,Rank,Node,"
#define CALL                                                                                 \
    "Calls,Bytes,Sent,Received,Messages,SentInternal,MessagesInternal,FileRead,FileWritten," \
    "MPITime,MPIPct,Sampled,Partial"
#define SIZE "Function,Size," WAITING "," CALL
#define REGION                                                                           \
    "Region,Entries,Misnested,RegionTime,MPITime,MPIPct,Sampled,Sent,Received,Messages," \
    "Partial"

#define NO_CALLS "no MPI calls were counted"
#define NO_REGIONS "no region was marked: see mpiacct_region_begin in mpiacct.h"
#define NO_PEERS "no point-to-point or one-sided message has a known peer"

// clang-format off
const struct view_info view_info[VIEW_COUNT] = {
    [VIEW_JOBS] = {"jobs", NULL, "no such step was measured in that time",
        {"JobID,JobName,Ranks,TotalCPU,MPITime,MPIPct," PAYLOAD, "JobID,State,ExitCode",
         "JobID,Ranks,Elapsed," TIMES, "JobID," WIRE}},
    [VIEW_RANKS] = {"ranks", view_ranks, "no task was seen",
        {"JobID,Run%3,Rank%4,Node%9,TotalCPU%9,MaxRSS%8,MPITime," PAYLOAD, "JobID,Run,Rank,MPIPct",
         "JobID%-10,Rank%4,Node%9,CPUs%9," TIMES, "JobID,Rank%4,Node," SPLIT ",Messages"}},
    [VIEW_NODES] = {"nodes", view_nodes, "no node has sent a record",
        {"JobID,Node,Ranks,TotalCPU,MPITime,MPIPct," PAYLOAD, "JobID,Node,MPIPct",
         "JobID%-10,Node%9,Ranks%5,CPUs%8," TIMES, "JobID%-10,Node," WIRE}},
    [VIEW_RUNS] = {"runs", view_runs, "no MPI run was counted",
        {"JobID,Run,Program,Ranks,MPIPct,LoadBalance," PAYLOAD, "JobID,Run,Program",
         "JobID,Run,Ranks," TIMES, "JobID,Run," SPLIT ",Messages"}},
    [VIEW_CALLS] = {"calls", view_calls, NO_CALLS,
        {"JobID,Function%-20,Calls%9,MPITime,MPIPct," PAYLOAD, "JobID,Function,MPIPct",
         "JobID,Function,Calls%9,MPITime,Mean,Least,Most",
         "JobID%-8,Function%-16,Calls%7,MPIPct," INTERNAL}},
    [VIEW_CALLS_BY_RANK] = {"calls", view_calls_by_rank, NO_CALLS,
        {"JobID%-10,Rank%4,Function%-18,Calls%8,MPITime,MPIPct," PAYLOAD,
         "JobID,Rank,Function,MPIPct",
         "JobID,Rank%4,Function%-19,Calls%9,MPITime,Mean,Least,Most",
         "JobID%-10,Rank%4,Function%-16,Calls%7," INTERNAL, RANK "Function,Mean,Least,Most," CALL}},
    [VIEW_SIZES] = {"sizes", view_sizes, NO_CALLS,
        {"JobID%-8,Function%-13,Size,Calls%6,Bytes%7," WAITING, "JobID,Function,Size,Calls",
         [PRESET_LONG] = "JobID," SIZE}},
    [VIEW_SIZES_BY_RANK] = {"sizes", view_sizes_by_rank, NO_CALLS,
        {"JobID%-10,Rank%4,Function%-13,Size,Calls%7," WAITING, "JobID,Rank,Function,Size,Calls",
         [PRESET_LONG] = RANK SIZE}},
    [VIEW_REGIONS] = {"regions", view_regions, NO_REGIONS,
        {"JobID%-10,RegionTree,Entries,RegionTime,MPITime," PAYLOAD, "JobID,Region,MPIPct",
         [PRESET_LONG] = "JobID,Ranks," REGION}},
    [VIEW_REGIONS_BY_RANK] = {"regions", view_regions_by_rank, NO_REGIONS,
        {"JobID%-10,Rank%4,RegionTree%-15,Entries,RegionTime,MPITime," PAYLOAD,
         "JobID,Rank,Region,MPIPct", [PRESET_LONG] = RANK REGION}},
    [VIEW_PEERS] = {"peers", view_peers, NO_PEERS,
        {RANK "Peer,PeerNode,Sent,Messages", "JobID,Rank,Peer,Sent",
         [PRESET_LONG] = RANK "Peer,PeerNode,Sent,Messages,Partial"}},
    [VIEW_PEERS_BY_NODE] = {"peers", view_peers_by_node, NO_PEERS,
        {"JobID,Node,PeerNode,Sent,Messages", "JobID,Node,PeerNode,Sent",
         [PRESET_LONG] = "JobID,Node,PeerNode,Sent,Messages,Partial"}},
};
// clang-format on

enum view views_combine(enum view a, enum view b)
{
    static const enum view sums[][3] = {
        {VIEW_CALLS, VIEW_RANKS, VIEW_CALLS_BY_RANK},
        {VIEW_SIZES, VIEW_RANKS, VIEW_SIZES_BY_RANK},
        {VIEW_REGIONS, VIEW_RANKS, VIEW_REGIONS_BY_RANK},
        {VIEW_PEERS, VIEW_RANKS, VIEW_PEERS},
        {VIEW_PEERS, VIEW_NODES, VIEW_PEERS_BY_NODE},
    };

    if (a == VIEW_JOBS || a == b)
        return b;
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
        const enum view *const sum = sums[i];
        if (((a == sum[0] || a == sum[2]) && b == sum[1]) ||
            ((a == sum[1] || a == sum[2]) && b == sum[0]))
            return sum[2];
    }
    return VIEW_COUNT;
}
