#include "pmpi/backend/files.h"

#include <string.h>

#include "pmpi/backend/finish.h"

enum trust { TRUST_UNASKED, TRUST_STATUS, TRUST_SIZE };

/* Threads may read through one handle at once, so they share size and trust. */
struct file {
    MPI_Offset size;     /* the file had this many bytes when we last asked */
    uint64_t begun;      /* the most that its split read can bring */
    uint32_t etype_size; /* 0 if the view is empty, and so has no offsets */
    uint8_t trust;
};
_Static_assert(sizeof(struct file) <= TABLE_VALUE_SIZE, "it lives in a table");

static struct table files;

static struct file *file_of(MPI_File handle)
{
    return handle ? table_find(&files, KEY(handle)) : NULL;
}

struct traffic file_opened(MPI_File handle)
{
    struct file *const file = table_put(&files, KEY(handle));

    if (file)
        *file = (struct file){.etype_size = 1};
    return NO_TRAFFIC;
}

struct traffic file_viewed(MPI_File handle, MPI_Datatype etype, MPI_Datatype filetype)
{
    struct file *const file = file_of(handle);

    if (file)
        file->etype_size = type_size(filetype) > 0 ? (uint32_t)type_size(etype) : 0;
    return NO_TRAFFIC;
}

struct traffic file_resized(MPI_File handle)
{
    struct file *const file = file_of(handle);

    if (file)
        __atomic_store_n(&file->size, 0, __ATOMIC_RELAXED);
    return NO_TRAFFIC;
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

MPI_Offset file_position(MPI_File handle)
{
    MPI_Offset position = OFFSET_UNKNOWN;

    if (measurable_file(handle))
        real.MPI_File_get_position(handle, &position);
    return position;
}

static MPI_Offset byte_offset(MPI_File handle, MPI_Offset offset)
{
    MPI_Offset bytes = 0;

    real.MPI_File_get_byte_offset(handle, offset, &bytes);
    return bytes;
}

/* How many of the view's etypes from offset on begin before the file's end, up to most. */
static MPI_Offset etypes_before(MPI_File handle, MPI_Offset size, MPI_Offset offset,
                                MPI_Offset most)
{
    MPI_Offset least = 0;

    while (least < most) {
        const MPI_Offset middle = least + (most - least) / 2;
        if (byte_offset(handle, offset + middle) < size)
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

/* The file system is asked only when a read goes past the size that we know. */
static uint64_t available(MPI_File handle, struct file *file, MPI_Offset offset, uint64_t wanted)
{
    const MPI_Offset etype = file->etype_size;
    const MPI_Offset etypes = (MPI_Offset)wanted / etype;
    MPI_Offset size = __atomic_load_n(&file->size, __ATOMIC_RELAXED);

    if (etypes == 0 || byte_offset(handle, offset + etypes - 1) + etype <= size ||
        real.MPI_File_get_size(handle, &size) != MPI_SUCCESS)
        return wanted;
    __atomic_store_n(&file->size, size, __ATOMIC_RELAXED);

    const MPI_Offset begun = etypes_before(handle, size, offset, etypes);
    if (begun == 0)
        return 0;
    const MPI_Offset last = size - byte_offset(handle, offset + begun - 1);
    return (uint64_t)((begun - 1) * etype + (last < etype ? last : etype));
}

struct traffic file_read(MPI_File handle, MPI_Offset offset, MPI_Count count, MPI_Datatype type)
{
    struct file *const file = offset == OFFSET_UNKNOWN ? NULL : measurable_file(handle);
    const uint64_t wanted = buffer_size(count, type);

    return (struct traffic){.received = file ? available(handle, file, offset, wanted) : wanted,
                            .arrival = BY_FILE_STATUS};
}

struct traffic file_begin_read(MPI_File handle, MPI_Offset offset, MPI_Count count,
                               MPI_Datatype type)
{
    struct file *const file = file_of(handle);

    if (file)
        file->begun = file_read(handle, offset, count, type).received;
    return NO_TRAFFIC;
}

static int end_read(struct call call, enum function begin, MPI_File handle, int result,
                    const MPI_Status *status)
{
    const struct file *const file = file_of(handle);
    const struct traffic most = {.received = file ? file->begun : UINT64_MAX,
                                 .arrival = BY_FILE_STATUS};
    const uint64_t bytes = result == MPI_SUCCESS ? bytes_arrived(most, status) : 0;

    thread_cell(call.thread, begin, 0)->received += bytes;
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
