#include "pmpi/backend/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "pmpi/backend/finish.h"
#include "pmpi/backend/forget.h"

enum trust { TRUST_UNASKED, TRUST_STATUS, TRUST_SIZE };

/* Where a datatype's bytes lie. A view is its filetype, repeated. */
struct shape {
    MPI_Count size;
    MPI_Count extent;
    MPI_Count first; /* its first byte */
    MPI_Count span;  /* from there to the end of its last */
};

/* Threads may use one handle at once, so they share held, position and trust. */
struct file {
    uint64_t held;       /* the view's bytes that were in the file when we last asked */
    MPI_Offset position; /* followed here, since ROMIO takes time in proportion to it to tell */
    uint64_t begun;      /* the most that its split read can bring */
    MPI_Offset displacement;
    MPI_Offset etype_size; /* 0 for a view that we cannot measure */
    struct shape tile;
    uint8_t trust;
};

/* Its values point to those, or are NULL. */
static struct table files;

static struct file *file_of(MPI_File handle)
{
    struct file *const *const value = handle ? table_find(&files, KEY(handle)) : NULL;
    return value ? *value : NULL;
}

struct traffic file_opened(MPI_File handle)
{
    struct file **value = table_find(&files, KEY(handle));

    if (!value)
        value = table_put(&files, KEY(handle));
    if (value && (*value || (*value = malloc(sizeof **value))))
        **value = (struct file){.position = OFFSET_UNKNOWN, .etype_size = 1, .tile = {1, 1, 0, 1}};
    return NO_TRAFFIC;
}

/* It is forgotten first, since another thread may be given the handle at once. */
int wrap_MPI_File_close(MPI_File *handle)
{
    ENTER(File_close, real.MPI_File_close(handle));
    if (handle)
        forget_handle(&files, KEY(*handle), forget_pointer);
    const int result = real.MPI_File_close(handle);
    call_leave_sized(call, 0);
    return result;
}

static struct shape shape_of(MPI_Datatype type)
{
    struct shape shape = {.size = (MPI_Count)buffer_size(1, type)};

    real.MPI_Type_get_extent_x(type, &shape.first, &shape.extent);
    real.MPI_Type_get_true_extent_x(type, &shape.first, &shape.span);
    return shape;
}

static bool is_one_piece(struct shape shape)
{
    return shape.size == shape.span;
}

/* ompio cannot tell where an element lies beyond this. */
#define MOST_WITH_HOLES INT_MAX

static bool can_measure(struct shape etype, struct shape tile)
{
    return tile.size > 0 && tile.first >= 0 && tile.span <= tile.extent &&
           (is_one_piece(tile) || (is_one_piece(etype) && tile.size <= MOST_WITH_HOLES));
}

static void set_position(struct file *file, MPI_Offset position)
{
    if (file)
        __atomic_store_n(&file->position, position, __ATOMIC_RELAXED);
}

struct traffic file_viewed(MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
                           MPI_Datatype filetype, const char *representation)
{
    struct file *const file = file_of(handle);
    const struct shape element = shape_of(etype);

    if (!file)
        return NO_TRAFFIC;
    file->displacement = displacement;
    file->tile = shape_of(filetype);
    const bool native = displacement >= 0 && strcasecmp(representation, "native") == 0;
    file->etype_size = native && can_measure(element, file->tile) ? element.size : 0;
    set_position(file, 0);
    return file_resized(handle);
}

struct traffic file_resized(MPI_File handle)
{
    struct file *const file = file_of(handle);

    if (file)
        __atomic_store_n(&file->held, 0, __ATOMIC_RELAXED);
    return NO_TRAFFIC;
}

/* Moves the position by so many elements, if it is known. */
static void advance(struct file *file, MPI_Offset elements)
{
    const MPI_Offset position = __atomic_load_n(&file->position, __ATOMIC_RELAXED);

    if (position != OFFSET_UNKNOWN)
        set_position(file, position + elements);
}

struct traffic file_sought(MPI_File handle, MPI_Offset offset, int whence)
{
    struct file *const file = file_of(handle);

    if (file && whence == MPI_SEEK_CUR)
        advance(file, offset);
    else
        set_position(file, whence == MPI_SEEK_SET ? offset : OFFSET_UNKNOWN);
    return NO_TRAFFIC;
}

struct traffic file_write_on(MPI_File handle, MPI_Count count, MPI_Datatype type)
{
    struct file *const file = file_of(handle);
    const struct traffic traffic = file_write(count, type);

    if (file && file->etype_size > 0)
        advance(file, (MPI_Offset)traffic.sent / file->etype_size);
    return traffic;
}

/* Under this hint most ranks leave the file unopened, to spare the file system, and asking for the
 * size would open it. */
static enum trust ask_trust(MPI_File handle)
{
    char value[8];
    int found = 0;
    MPI_Info info;

    if (real.MPI_File_get_info(handle, &info) != MPI_SUCCESS)
        return TRUST_STATUS;
    real.MPI_Info_get(info, "romio_no_indep_rw", sizeof value - 1, value, &found);
    real.MPI_Info_free(&info);
    return found && strcmp(value, "true") == 0 ? TRUST_STATUS : TRUST_SIZE;
}

/* The file, if we may ask for its offsets and size. */
static struct file *measurable_file(MPI_File handle)
{
    struct file *const file = file_of(handle);

    if (!file || file->etype_size == 0)
        return NULL;
    if (__atomic_load_n(&file->trust, __ATOMIC_RELAXED) == TRUST_UNASKED)
        __atomic_store_n(&file->trust, (uint8_t)ask_trust(handle), __ATOMIC_RELAXED);
    return __atomic_load_n(&file->trust, __ATOMIC_RELAXED) == TRUST_SIZE ? file : NULL;
}

/* It is unknown until the read has turned out whole: libraries differ in where others leave it. */
MPI_Offset file_position(MPI_File handle)
{
    struct file *const file = measurable_file(handle);
    MPI_Offset position =
        file ? __atomic_load_n(&file->position, __ATOMIC_RELAXED) : OFFSET_UNKNOWN;

    set_position(file, OFFSET_UNKNOWN);
    if (file && position == OFFSET_UNKNOWN)
        real.MPI_File_get_position(handle, &position);
    return position;
}

/* The bytes of the view's first tile that lie before end, which is within it. */
static MPI_Offset held_of_tile(MPI_File handle, const struct file *file, MPI_Offset end)
{
    MPI_Offset held = 0;

    if (is_one_piece(file->tile))
        return end - file->displacement - file->tile.first;
    for (MPI_Offset low = 0, high = file->tile.size / file->etype_size; low < high;) {
        const MPI_Offset middle = low + (high - low) / 2;
        MPI_Offset place = end;
        real.MPI_File_get_byte_offset(handle, middle, &place);
        if (place < end) {
            held = middle * file->etype_size +
                   (end - place < file->etype_size ? end - place : file->etype_size);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return held;
}

static uint64_t held_of_view(MPI_File handle, const struct file *file, MPI_Offset size)
{
    const struct shape tile = file->tile;
    const MPI_Offset length = size - file->displacement - tile.first;

    if (length <= 0)
        return 0;
    const MPI_Offset tiles = length / tile.extent;
    const MPI_Offset rest = length % tile.extent >= tile.span
                                ? tile.size
                                : held_of_tile(handle, file, size - tiles * tile.extent);
    return (uint64_t)(tiles * tile.size + rest);
}

/* The file system is asked only when a read goes past the size that we know. */
static uint64_t available(MPI_File handle, struct file *file, MPI_Offset offset, uint64_t wanted)
{
    const uint64_t start = (uint64_t)offset * (uint64_t)file->etype_size;
    MPI_Offset size;

    if (wanted == 0 || start + wanted <= __atomic_load_n(&file->held, __ATOMIC_RELAXED) ||
        real.MPI_File_get_size(handle, &size) != MPI_SUCCESS)
        return wanted;
    const uint64_t held = held_of_view(handle, file, size);
    __atomic_store_n(&file->held, held, __ATOMIC_RELAXED);
    return least(elapsed(start, held), wanted);
}

struct traffic file_read(MPI_File handle, MPI_Offset offset, MPI_Count count, MPI_Datatype type)
{
    struct file *const file = offset == OFFSET_UNKNOWN ? NULL : measurable_file(handle);
    const uint64_t wanted = buffer_size(count, type);

    if (!file && wanted > 0)
        book_remark("FileRead is what the library reports: past a file's end it can be too high");
    return (struct traffic){.received = file ? available(handle, file, offset, wanted) : wanted,
                            .arrival = BY_FILE_STATUS};
}

struct traffic file_read_on(MPI_File handle, MPI_Offset position, MPI_Count count,
                            MPI_Datatype type)
{
    struct file *const file = position == OFFSET_UNKNOWN ? NULL : measurable_file(handle);
    const struct traffic traffic = file_read(handle, position, count, type);

    if (file && traffic.received == buffer_size(count, type))
        set_position(file, position + (MPI_Offset)traffic.received / file->etype_size);
    return traffic;
}

struct traffic file_begun(MPI_File handle, struct traffic read)
{
    struct file *const file = file_of(handle);

    if (file)
        file->begun = read.received;
    return NO_TRAFFIC;
}

static int end_read(struct call call, enum function begin, MPI_File handle, int result,
                    const MPI_Status *status)
{
    const struct file *const file = file_of(handle);
    const struct traffic most = {.received = file ? file->begun : UINT64_MAX,
                                 .arrival = BY_FILE_STATUS};
    const uint64_t bytes = result == MPI_SUCCESS ? bytes_arrived(most, status) : 0;

    count_received(call.thread, FUNCTION_FILE, thread_find_cell(call.thread, begin, 0), bytes);
    call_leave_sized(call, bytes);
    return result;
}

#define END_READ(name)                                                           \
    int wrap_MPI_##name##_end(MPI_File handle, void *buffer, MPI_Status *status) \
    {                                                                            \
        ENTER(name##_end, real.MPI_##name##_end(handle, buffer, status));        \
        NEED_STATUS(status);                                                     \
        const int result = real.MPI_##name##_end(handle, buffer, status);        \
        return end_read(call, FN_##name##_begin, handle, result, status);        \
    }

END_READ(File_read_all)
END_READ(File_read_at_all)
END_READ(File_read_ordered)
