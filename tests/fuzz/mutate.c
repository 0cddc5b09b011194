/* Changes to a protobuf-c message that leave it well-formed. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

enum { TEXT_ROOM = 300 };

struct mutation {
    GRand *random;
    GPtrArray *blocks; /* all the message's memory, so that its parts may be shared */
};

static void *take(void *mutation, size_t size)
{
    void *const block = g_malloc0(size + 1);

    g_ptr_array_add(((const struct mutation *)mutation)->blocks, block);
    return block;
}

static void keep(G_GNUC_UNUSED void *mutation, G_GNUC_UNUSED void *block)
{
}

static size_t below(const struct mutation *mutation, size_t end)
{
    return g_rand_int(mutation->random) % end;
}

static size_t size_of(const ProtobufCFieldDescriptor *field)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_BOOL:
    case PROTOBUF_C_TYPE_ENUM:
        return sizeof(uint32_t);
    default:
        return sizeof(uint64_t);
    }
}

/* Near a power of two, or near its negative. Both of our architectures put the low bytes first. */
static void change_number(const struct mutation *mutation, void *number, size_t size)
{
    const uint64_t power = UINT64_C(1) << below(mutation, below(mutation, 2) ? 3 : 8 * size);
    const uint64_t value = (below(mutation, 8) ? power : -power) + below(mutation, 3) - 1;

    if (below(mutation, 4) == 0)
        LLVMFuzzerMutate(number, size, size);
    else
        memcpy(number, &value, size);
}

static void change_text(struct mutation *mutation, char **text)
{
    char *const copy = take(mutation, TEXT_ROOM);

    g_strlcpy(copy, *text && **text ? *text : "x", TEXT_ROOM);
    copy[LLVMFuzzerMutate((uint8_t *)copy, strlen(copy), TEXT_ROOM)] = '\0';
    *text = copy;
}

/* Takes the last item off, repeats one, or neither. Returns an item to change, or NULL. */
static void *pick_item(struct mutation *mutation, char **items, size_t *count, size_t size)
{
    const size_t choice = *count > 0 ? below(mutation, 6) : 1;

    if (choice == 0) {
        --*count;
        return NULL;
    }
    if (choice > 1)
        return *items + below(mutation, *count) * size;
    char *const longer = take(mutation, (*count + 1) * size);
    if (*count > 0) {
        memcpy(longer, *items, *count * size);
        memcpy(longer + *count * size, longer + below(mutation, *count) * size, size);
    }
    *items = longer;
    return longer + (*count)++ * size;
}

// NOLINTBEGIN(misc-no-recursion): no message of ours contains its own type
static ProtobufCMessage *create(struct mutation *mutation, const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *const message = take(mutation, type->sizeof_message);

    protobuf_c_message_init(type, message);
    for (const ProtobufCFieldDescriptor *f = type->fields; f < type->fields + type->n_fields; f++)
        if (f->label == PROTOBUF_C_LABEL_REQUIRED && f->type == PROTOBUF_C_TYPE_MESSAGE)
            G_STRUCT_MEMBER(void *, message, f->offset) = create(mutation, f->descriptor);
    return message;
}

static void change(struct mutation *mutation, ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *const type = message->descriptor;
    const ProtobufCFieldDescriptor *const field = &type->fields[below(mutation, type->n_fields)];
    void *const quantifier = G_STRUCT_MEMBER_P(message, field->quantifier_offset);
    void *value = G_STRUCT_MEMBER_P(message, field->offset);

    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        value = pick_item(mutation, value, quantifier, size_of(field));
    else if (field->quantifier_offset)
        *(protobuf_c_boolean *)quantifier = below(mutation, 4) > 0;
    if (!value || field->type == PROTOBUF_C_TYPE_BYTES)
        return;
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        change_text(mutation, value);
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        ProtobufCMessage **const part = value;
        *part = *part ? *part : create(mutation, field->descriptor);
        change(mutation, *part);
    } else {
        change_number(mutation, value, size_of(field));
    }
}
// NOLINTEND(misc-no-recursion)

size_t fuzz_mutate(const ProtobufCMessageDescriptor *type, uint8_t *data, size_t size, size_t room,
                   unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    struct mutation mutation = {random, blocks};
    ProtobufCMessage *const message =
        protobuf_c_message_unpack(type, &(ProtobufCAllocator){take, keep, &mutation}, size, data);

    if (!message)
        return 0;
    change(&mutation, message);
    return protobuf_c_message_get_packed_size(message) <= room
               ? protobuf_c_message_pack(message, data)
               : 0;
}
