/* Before compression a blob is:
 *
 *   the size of the packed record, as a series of one
 *   that record, without what follows
 *   a series of the ranks' numbers, each less its place in the list
 *   a series of how many values each rank had taken out
 *   for each place in Values, a series of the ranks that have it
 *   for each list of the timeline, its length as a series of one, and then the list
 *
 * A series is two bytes, which give the bits in its least number and in the greatest difference
 * from that; then the least number; then the lowest byte of each difference, and so on up. Bits
 * that fill no byte come last, with no gaps between them. */
#include "accounting/store/blob.h"

#include <stdlib.h>

#include "accounting/model/packing.h"

/* What is past these limits stays in the record, so that no blob grows much. */
enum { MOST_VALUES = 64, MOST_TAKEN = 1 << 20, MOST_MOMENTS = 4096, TIMELINE_LISTS = 6 };

static unsigned bits_in(uint64_t number)
{
    return number > 0 ? g_bit_storage(number) : 0;
}

static size_t size_of_bits(size_t count, unsigned bits)
{
    return bits / 8 * count + (bits % 8 * count + 7) / 8;
}

static void put_bits(GByteArray *out, const uint64_t *numbers, size_t count, uint64_t least,
                     unsigned bits)
{
    const unsigned used = out->len;
    uint8_t *end =
        g_byte_array_set_size(out, used + (unsigned)size_of_bits(count, bits))->data + used;

    for (unsigned shift = 0; shift < bits; shift += 8) {
        const unsigned width = MIN(bits - shift, 8);
        unsigned pending = 0;
        unsigned filled = 0;
        for (size_t i = 0; i < count; i++) {
            pending |= (unsigned)(uint8_t)((numbers[i] - least) >> shift) << filled;
            if ((filled += width) >= 8) {
                *end++ = (uint8_t)pending;
                pending >>= 8;
                filled -= 8;
            }
        }
        if (filled > 0)
            *end++ = (uint8_t)pending;
    }
}

static void put_series(GByteArray *out, const uint64_t *numbers, size_t count)
{
    uint64_t least = count > 0 ? UINT64_MAX : 0;
    uint64_t greatest = 0;

    for (size_t i = 0; i < count; i++) {
        least = MIN(least, numbers[i]);
        greatest = MAX(greatest, numbers[i]);
    }
    const uint8_t bits[] = {(uint8_t)bits_in(least), (uint8_t)bits_in(greatest - least)};
    g_byte_array_append(out, bits, sizeof bits);
    put_bits(out, &least, 1, 0, bits[0]);
    put_bits(out, numbers, count, least, bits[1]);
}

struct input {
    const uint8_t *data;
    size_t left;
};

static const uint8_t *take(struct input *input, size_t size)
{
    if (size > input->left)
        return NULL;
    input->left -= size;
    input->data += size;
    return input->data - size;
}

static bool get_bits(struct input *input, uint64_t *numbers, size_t count, uint64_t least,
                     unsigned bits)
{
    const uint8_t *bytes = bits <= 64 ? take(input, size_of_bits(count, bits)) : NULL;

    if (!bytes)
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = least;
    for (unsigned shift = 0; shift < bits; shift += 8) {
        const unsigned width = MIN(bits - shift, 8);
        unsigned pending = 0;
        unsigned filled = 0;
        for (size_t i = 0; i < count; i++, pending >>= width, filled -= width) {
            if (filled < width) {
                pending |= (unsigned)*bytes++ << filled;
                filled += 8;
            }
            numbers[i] += (uint64_t)(pending & ((1U << width) - 1)) << shift;
        }
    }
    return true;
}

static bool get_series(struct input *input, uint64_t *numbers, size_t count)
{
    const uint8_t *const bits = take(input, 2);
    uint64_t least;

    return bits && get_bits(input, &least, 1, 0, bits[0]) &&
           get_bits(input, numbers, count, least, bits[1]);
}

/* Sent is as a rule the sum of its three parts, which makes one of them 0. Twice undoes it. */
static void swap_on_node(uint64_t *value, size_t length)
{
    if (length > METRIC_SENT_OFF_NODE)
        value[METRIC_SENT_ON_NODE] ^=
            value[METRIC_SENT] - value[METRIC_SENT_COLLECTIVE] - value[METRIC_SENT_OFF_NODE];
}

static void take_out_ranks(GByteArray *out, Record__Node *record)
{
    const size_t count = record->n_ranks;
    g_autoptr(GArray) room =
        g_array_sized_new(false, false, sizeof(uint64_t), 2 * (unsigned)count + 1);
    uint64_t *const series = (void *)room->data;
    uint64_t *const lengths = series + count;
    size_t taken = 0;
    size_t longest = 0;

    for (size_t i = 0; i < count; i++) {
        Record__Rank *const rank = record->ranks[i];
        const size_t length = rank->values->n_value;
        series[i] = (uint32_t)(rank->rank - i);
        rank->rank = 0;
        lengths[i] = length <= MOST_VALUES && taken < MOST_TAKEN ? length : 0;
        rank->values->n_value -= lengths[i];
        swap_on_node(rank->values->value, lengths[i]);
        taken += lengths[i];
        longest = MAX(longest, lengths[i]);
    }
    put_series(out, series, count);
    put_series(out, lengths, count);
    for (size_t place = 0; place < longest; place++) {
        size_t have = 0;
        for (size_t i = 0; i < count; i++)
            if (place < lengths[i])
                series[have++] = record->ranks[i]->values->value[place];
        put_series(out, series, have);
    }
}

/* protobuf-c frees the list, and g_malloc is malloc. */
static void replace_list(uint64_t **list, size_t *length, size_t new_length)
{
    g_free(*list);
    *list = g_new0(uint64_t, new_length);
    *length = new_length;
}

static bool put_back_ranks(struct input *input, Record__Node *record)
{
    const size_t count = record->n_ranks;
    g_autoptr(GArray) room =
        g_array_sized_new(false, false, sizeof(uint64_t), 2 * (unsigned)count + 1);
    uint64_t *const series = (void *)room->data;
    uint64_t *const lengths = series + count;
    size_t taken = 0;
    size_t longest = 0;

    if (!get_series(input, series, count) || !get_series(input, lengths, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Record__Rank *const rank = record->ranks[i];
        rank->rank = (uint32_t)(series[i] + i);
        if (lengths[i] == 0)
            continue;
        if (lengths[i] > MOST_VALUES || taken >= MOST_TAKEN)
            return false;
        replace_list(&rank->values->value, &rank->values->n_value, lengths[i]);
        taken += lengths[i];
        longest = MAX(longest, lengths[i]);
    }
    for (size_t place = 0; place < longest; place++) {
        size_t have = 0;
        for (size_t i = 0; i < count; i++)
            have += place < lengths[i];
        if (!get_series(input, series, have))
            return false;
        for (size_t i = 0, next = 0; i < count; i++)
            if (place < lengths[i])
                record->ranks[i]->values->value[place] = series[next++];
    }
    for (size_t i = 0; i < count; i++)
        swap_on_node(record->ranks[i]->values->value, lengths[i]);
    return true;
}

#define LENGTH_OF(timeline, list) \
    G_STRUCT_MEMBER(size_t, timeline, record__timeline__descriptor.fields[list].quantifier_offset)
#define LIST_OF(timeline, list) \
    G_STRUCT_MEMBER(uint64_t *, timeline, record__timeline__descriptor.fields[list].offset)

static void take_out_timeline(GByteArray *out, Record__Timeline *timeline)
{
    for (size_t i = 0; timeline && i < TIMELINE_LISTS; i++) {
        const uint64_t length = LENGTH_OF(timeline, i) <= MOST_MOMENTS ? LENGTH_OF(timeline, i) : 0;
        put_series(out, &length, 1);
        put_series(out, LIST_OF(timeline, i), length);
        LENGTH_OF(timeline, i) -= length;
    }
}

static bool put_back_timeline(struct input *input, Record__Timeline *timeline)
{
    for (size_t i = 0; timeline && i < TIMELINE_LISTS; i++) {
        uint64_t length;
        if (!get_series(input, &length, 1) || length > MOST_MOMENTS)
            return false;
        if (length > 0)
            replace_list(&LIST_OF(timeline, i), &LENGTH_OF(timeline, i), length);
        if (!get_series(input, LIST_OF(timeline, i), length))
            return false;
    }
    return true;
}

GBytes *blob_pack(Record__Node *record)
{
    g_autoptr(GByteArray) lists = g_byte_array_new();
    g_autoptr(GByteArray) plain = g_byte_array_new();

    take_out_ranks(lists, record);
    take_out_timeline(lists, record->timeline);
    put_series(plain, &(uint64_t){record__node__get_packed_size(record)}, 1);
    packing_append(plain, &record->base);
    g_byte_array_append(plain, lists->data, lists->len);
    return packing_compress(plain->data, plain->len);
}

bool blob_unpack(const void *blob, size_t size, Record__Node **record, struct error *error)
{
    g_autoptr(GBytes) plain = packing_expand(blob, size, BLOB_MAX_PLAIN_SIZE);
    struct input input = {0};
    uint64_t packed_size;

    *record = NULL;
    if (plain)
        input.data = g_bytes_get_data(plain, &input.left);
    const uint8_t *const packed =
        get_series(&input, &packed_size, 1) ? take(&input, packed_size) : NULL;
    if (packed && !record_unpack(packed, packed_size, record, error))
        return false;
    if (packed && put_back_ranks(&input, *record) && put_back_timeline(&input, (*record)->timeline))
        return true;
    g_clear_pointer(record, record_destroy);
    return fail(error, "a stored record is corrupt");
}
