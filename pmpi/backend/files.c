#include "pmpi/backend/files.h"

#include <stdlib.h>
#include <string.h>

#include "pmpi/backend/finish.h"

enum trust { TRUST_UNASKED, TRUST_STATUS, TRUST_SIZE };

/* Threads may read through one handle at once, so they share size and trust. */
struct file {
    MPI_Offset size; /* the file had this many bytes when we last asked */
    uint64_t begun;  /* the most that its split read can bring */
    MPI_Offset displacement;
    MPI_Offset etype_size; /* 0 unless the view is one piece, from displacement on */
    uint8_t trust;
};

/* Its values point to those, which are kept for the handles' next files. */
static struct table files;

static struct file *file_of(MPI_File handle)
{
    struct file *const *const value = handle ? table_find(&files, KEY(handle)) : NULL;
    return value ? *value : NULL;
}

struct traffic file_opened(MPI_File handle)
{
    struct file *file = file_of(handle);
    struct file **const value = file ? NULL : table_put(&files, KEY(handle));

    if (value)
        file = *value = malloc(sizeof *file);
    if (file)
        *file = (struct file){.etype_size = 1};
    return NO_TRAFFIC;
}

static bool is_one_piece(MPI_Datatype type)
{
    const MPI_Count size = (MPI_Count)type_size(type);
    MPI_Count start = 0;
    MPI_Count extent = 0;
    MPI_Count true_extent = 0;

    real.MPI_Type_get_extent_x(type, &start, &extent);
    real.MPI_Type_get_true_extent_x(type, &start, &true_extent);
    return size > 0 && start == 0 && extent == size && true_extent == size;
}

struct traffic file_viewed(MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
                           MPI_Datatype filetype, const char *representation)
{
    struct file *const file = file_of(handle);

    if (!file)
        return NO_TRAFFIC;
    const bool plain =
        displacement >= 0 && strcasecmp(representation, "native") == 0 && is_one_piece(filetype);
    file->displacement = displacement;
    file->etype_size = plain ? (MPI_Offset)type_size(etype) : 0;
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

/* The file system is asked only when a read goes past the size that we know. */
static uint64_t available(MPI_File handle, struct file *file, MPI_Offset offset, uint64_t wanted)
{
    const uint64_t start = (uint64_t)(file->displacement + offset * file->etype_size);
    MPI_Offset size = __atomic_load_n(&file->size, __ATOMIC_RELAXED);

    if (wanted == 0 || start + wanted <= (uint64_t)size ||
        real.MPI_File_get_size(handle, &size) != MPI_SUCCESS)
        return wanted;
    __atomic_store_n(&file->size, size, __ATOMIC_RELAXED);
    const uint64_t left = elapsed(start, (uint64_t)size);
    return left < wanted ? left : wanted;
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

    count_received(call.thread, begin, thread_cell(call.thread, begin, 0), bytes);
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
