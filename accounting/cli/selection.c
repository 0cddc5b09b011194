#include "accounting/cli/selection.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "accounting/cli/times.h"
#include "accounting/model/hostlist.h"
#include "common/text.h"

enum { MOST_NODES = 1 << 16 };

void selection_init(struct selection *selection)
{
    Query__Filter *const filter = &selection->filter;

    *selection = (struct selection){.filter = QUERY__FILTER__INIT};
    filter->has_first_start = filter->has_last_start = filter->has_all_clusters = true;
}

/* One repeated field of the filter. */
struct list {
    const ProtobufCFieldDescriptor *field;
    size_t *count;
    void **items;
};

static struct list list_of(Query__Filter *filter, const ProtobufCFieldDescriptor *field)
{
    return (struct list){field, G_STRUCT_MEMBER_P(filter, field->quantifier_offset),
                         G_STRUCT_MEMBER_P(filter, field->offset)};
}

void selection_clear(struct selection *selection)
{
    for (unsigned i = 0; i < query__filter__descriptor.n_fields; i++) {
        const struct list list = list_of(&selection->filter, &query__filter__descriptor.fields[i]);
        if (list.field->label != PROTOBUF_C_LABEL_REPEATED)
            continue;
        for (size_t j = 0; list.field->type == PROTOBUF_C_TYPE_STRING && j < *list.count; j++)
            g_free(((char **)*list.items)[j]);
        g_free(*list.items);
    }
}

static void append(const struct list *list, const void *item, size_t size)
{
    *list->items = g_realloc_n(*list->items, *list->count + 1, size);
    memcpy((char *)*list->items + (*list->count)++ * size, item, size);
}

static bool add_text(const struct list *list, const char *text, G_GNUC_UNUSED struct error *error)
{
    char *const copy = g_strdup(text);

    append(list, &copy, sizeof copy);
    return true;
}

/* known is the id that goes with the name, if there is one. */
static bool add_id(const struct list *list, const char *name, const uint32_t *known)
{
    uint64_t number = 0;

    if (!known && !text_to_number(name, UINT32_MAX, &number))
        return false;
    append(list, known ? known : &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
    return true;
}

static bool add_user(const struct list *list, const char *name, struct error *error)
{
    const struct passwd *const user = getpwnam(name);

    return add_id(list, name, user ? &user->pw_uid : NULL) ||
           fail(error, "there is no user \"%.60s\"", name);
}

static bool add_group(const struct list *list, const char *name, struct error *error)
{
    const struct group *const group = getgrnam(name);

    return add_id(list, name, group ? &group->gr_gid : NULL) ||
           fail(error, "there is no group \"%.60s\"", name);
}

static bool add_state(const struct list *list, const char *name, struct error *error)
{
    static const char *const states[][2] = {
        {"BF", "BOOT_FAIL"}, {"CA", "CANCELLED"}, {"CD", "COMPLETED"},      {"DL", "DEADLINE"},
        {"F", "FAILED"},     {"NF", "NODE_FAIL"}, {"OOM", "OUT_OF_MEMORY"}, {"PD", "PENDING"},
        {"PR", "PREEMPTED"}, {"R", "RUNNING"},    {"RQ", "REQUEUED"},       {"RS", "RESIZING"},
        {"RV", "REVOKED"},   {"S", "SUSPENDED"},  {"TO", "TIMEOUT"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (g_ascii_strcasecmp(name, states[i][0]) == 0 ||
            g_ascii_strcasecmp(name, states[i][1]) == 0)
            return add_text(list, states[i][1], error);
    return fail(error, "there is no state \"%.60s\": write one such as COMPLETED, CD, F or R",
                name);
}

static bool add_node(const char *name, void *context)
{
    const struct list *const list = context;

    return *list->count < MOST_NODES && add_text(list, name, NULL);
}

static bool add_item(const struct list *list, const char *item, struct error *error)
{
    static const struct {
        const char *list;
        bool (*add)(const struct list *list, const char *item, struct error *error);
    } special[] = {{"uids", add_user}, {"gids", add_group}, {"states", add_state}};

    for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
        if (strcmp(special[i].list, list->field->name) == 0)
            return special[i].add(list, item, error);
    return add_text(list, item, error);
}

static struct list find_list(struct selection *selection, const char *name)
{
    return list_of(&selection->filter, protobuf_c_message_descriptor_get_field_by_name(
                                           &query__filter__descriptor, name));
}

bool selection_add(struct selection *selection, const char *name, const char *text,
                   struct error *error)
{
    struct list list = find_list(selection, name);
    const size_t before = *list.count;
    const size_t size = strlen(text) + 1;
    g_autofree char *item = g_malloc(size);

    selection->narrowed = true;
    if (strcmp(name, "nodes") == 0) {
        if (!hostlist_each(text, add_node, &list))
            return fail(error, "\"%.60s\" is not a list of up to %d nodes, such as n[1-4,7]", text,
                        MOST_NODES);
    } else {
        while (text_next_item(&text, item, size))
            if (!add_item(&list, item, error))
                return false;
    }
    return *list.count > before || fail(error, "the list of %s is empty", name);
}

/* The flag's value is the list's offset in the filter. */
static bool add_to_list(const struct flag_use *use, struct error *error)
{
    const ProtobufCFieldDescriptor *field = query__filter__descriptor.fields;

    while (field->offset != (unsigned)use->flag->value)
        field++;
    return selection_add(use->member, field->name, use->text, error);
}

static bool add_users(const struct flag_use *use, struct error *error)
{
    struct selection *const selection = use->member;

    selection->all_users = strcmp(use->text, "-1") == 0;
    return selection->all_users || selection_add(selection, "uids", use->text, error);
}

bool selection_add_clusters(const struct flag_use *use, struct error *error)
{
    struct selection *const selection = use->member;

    selection->filter.all_clusters =
        !use->text || g_ascii_strcasecmp(use->text, "all") == 0 || strcmp(use->text, "-1") == 0;
    return selection->filter.all_clusters || selection_add(selection, "clusters", use->text, error);
}

static bool set_time(const struct flag_use *use, struct error *error)
{
    struct selection *const selection = use->member;

    selection->narrowed = true;
    *(use->flag->letter == 'S' ? &selection->filter.has_since : &selection->filter.has_until) =
        true;
    return times_parse_slurm(use->text, time(NULL),
                             G_STRUCT_MEMBER_P(&selection->filter, use->flag->value), error);
}

#define AT(member) 0, offsetof(Query__Filter, member)

// clang-format off
const struct flag selection_flags[] = {
    {'u', "user", "LIST", add_users, 0, 0, "jobs of these users, by name or number"},
    {0, "uid", "LIST", add_users, 0, 0, NULL},
    {'a', "allusers", NULL, flag_set_true, offsetof(struct selection, all_users), 0,
     "jobs of all the users whose jobs you may see"},
    {'g', "group", "LIST", add_to_list, AT(gids), "jobs of these groups"},
    {0, "gid", "LIST", add_to_list, AT(gids), NULL},
    {'A', "accounts", "LIST", add_to_list, AT(accounts), "jobs of these accounts"},
    {'r', "partition", "LIST", add_to_list, AT(partitions), "jobs in these partitions"},
    {'q', "qos", "LIST", add_to_list, AT(qos), "jobs with these qualities of service"},
    {'W', "wckeys", "LIST", add_to_list, AT(wckeys), "jobs with these wckeys"},
    {'s', "state", "LIST", add_to_list, AT(states),
     "jobs that were in these states between -S and -E, which are then now by default: "
     "CD, F, CA, TO, R and so on, or their long names"},
    {'N', "nodelist", "LIST", add_to_list, AT(nodes), "jobs that had any of these nodes: n[1-4,7]"},
    {0, "name", "LIST", add_to_list, AT(names), "jobs with these names"},
    {0, "program", "LIST", add_to_list, AT(programs),
     "jobs with a step whose Program is one of these; * and ? work as in the shell"},
    {'M', "clusters", "LIST", selection_add_clusters, 0, 0, "jobs of these clusters, not of this one"},
    {0, "cluster", "LIST", selection_add_clusters, 0, 0, NULL},
    {'L', "allclusters", NULL, selection_add_clusters, 0, 0, "jobs of all clusters"},
    {'S', "starttime", "TIME", set_time, AT(since),
     "jobs that had not ended by then (default: midnight, or with -j any time): "
     "2027-01-31T14:30, 01/31, 14:30, noon, now-2days"},
    {'E', "endtime", "TIME", set_time, AT(until), "jobs that were eligible before then"},
    {0},
};
// clang-format on

static void choose_users(struct selection *selection, bool by_id)
{
    Query__Filter *const filter = &selection->filter;
    const struct list uids = find_list(selection, "uids");
    const uint32_t me = getuid();

    if (selection->all_users)
        filter->n_uids = 0;
    else if (filter->n_uids == 0 && !by_id && filter->n_nodes == 0 && me != 0)
        append(&uids, &me, sizeof me);
}

static int64_t midnight(time_t now)
{
    struct tm day;

    localtime_r(&now, &day);
    day.tm_hour = day.tm_min = day.tm_sec = 0;
    day.tm_isdst = -1;
    return mktime(&day);
}

/* Where sacct's window ends now, this one stays open: a node's clock may be ahead of ours. */
static bool choose_window(Query__Filter *filter, bool by_id, time_t now, struct error *error)
{
    if (!filter->has_since && !by_id)
        filter->since = filter->n_states > 0 ? now : midnight(now);
    filter->has_since |= !by_id;
    if (filter->n_states > 0 && filter->has_since && !filter->has_until) {
        filter->has_until = true;
        filter->until = filter->since;
    }
    if (filter->since > (filter->has_until ? filter->until : now))
        return fail(error, "the window starts after it ends: give %s",
                    filter->has_until ? "an earlier -S" : "a later -E");
    /* The end is left out of the window, unless that would leave out the start or the present. */
    filter->until += filter->until == filter->since || filter->until == now;
    return true;
}

bool selection_complete(struct selection *selection, bool by_id, time_t now, struct error *error)
{
    Query__Filter *const filter = &selection->filter;

    if (filter->all_clusters)
        for (; filter->n_clusters > 0; filter->n_clusters--)
            g_free(filter->clusters[filter->n_clusters - 1]);
    choose_users(selection, by_id);
    return choose_window(filter, by_id, now, error);
}
