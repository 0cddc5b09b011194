/* The fields of a part of a job's work: a function, a size class, a region or a peer. */
#include <stdio.h>
#include <string.h>

#include "accounting/cli/getters.h"
#include "accounting/cli/waiting.h"

enum { DEEPEST_INDENT = 12 };

GETTER(get_function)
{
    return row->call && value_set_text(value, row->call->function);
}

GETTER(get_size)
{
    return row->sized && value_set_number(value, true, record_least_size(row->call->size_class));
}

/* Wait and test calls have a size, but its bytes count under the call that made the request. */
GETTER(get_bytes)
{
    if (!row->call)
        return false;
    const uint64_t bytes = MAX(row->call->sent, row->call->received);
    return value_set_number(value, bytes > 0 || row->call->size_class == 0, bytes);
}

GETTER(get_mean_time)
{
    return row->call && row->call->calls > 0 &&
           value_set_number(value, true, row->call->time_ns / row->call->calls);
}

GETTER(get_least_time)
{
    return row->call && value_set_number(value, row->call->has_least_ns, row->call->least_ns);
}

GETTER(get_greatest_time)
{
    return row->call && value_set_number(value, row->call->has_greatest_ns, row->call->greatest_ns);
}

/* A network's speed says nothing about a file system's. */
GETTER(get_transfer)
{
    return row->sized &&
           value_set_number(value, !row->call->file_io, waiting_transfer_ns(row->call));
}

GETTER(get_waiting)
{
    return get_transfer(row, argument, value) &&
           value_set_number(value, true, row->call->time_ns - value->number);
}

GETTER(get_region)
{
    return row->region && value_set_text(value, row->region->path);
}

GETTER(get_region_tree)
{
    int depth = 0;

    if (!get_region(row, argument, value))
        return false;
    const char *name = value->text;
    for (const char *slash; (slash = strchr(name, '/')); depth++)
        name = slash + 1;
    snprintf(value->buffer, sizeof value->buffer, "%*s%s", 2 * MIN(depth, DEEPEST_INDENT), "",
             name);
    return value_set_text(value, value->buffer);
}

GETTER(get_region_time)
{
    return row->region && get_metric(row, METRIC_WINDOW, value);
}

GETTER(get_region_count)
{
    return row->region &&
           value_set_number(value, true, G_STRUCT_MEMBER(uint64_t, row->region, argument));
}

GETTER(get_peer)
{
    return row->peer && value_set_number(value, true, *row->peer);
}

GETTER(get_peer_node)
{
    return value_set_text(value, row->peer_node);
}
