#include "accounting/store/row_queue.h"

#include <unistd.h>

enum { MOST_IN_MEMORY = 1 << 20 };

/* tmpfile does not heed $TMPDIR. */
static FILE *open_temporary(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "mpiacct-XXXXXX", NULL);
    const int fd = g_mkstemp(path);

    if (fd < 0)
        return NULL;
    unlink(path);
    return fdopen(fd, "w+");
}

bool row_queue_push(struct row_queue *queue, const GString *row)
{
    if (queue->bytes_in_memory < MOST_IN_MEMORY) {
        queue->bytes_in_memory += row->len;
        g_queue_push_tail(&queue->in_memory, g_bytes_new(row->str, row->len));
        return true;
    }
    if (!queue->file)
        queue->file = open_temporary();
    queue->rows_in_file++;
    return queue->file && fwrite(&row->len, sizeof row->len, 1, queue->file) == 1 &&
           fwrite(row->str, row->len, 1, queue->file) == 1;
}

bool row_queue_pop(struct row_queue *queue, GString *row)
{
    g_autoptr(GBytes) first = g_queue_pop_head(&queue->in_memory);
    size_t size;

    if (first) {
        const char *const data = g_bytes_get_data(first, &size);
        g_string_append_len(g_string_truncate(row, 0), data, (gssize)size);
        return true;
    }
    if (!queue->reading && fseek(queue->file, 0, SEEK_SET) != 0)
        return false;
    queue->reading = true;
    queue->rows_in_file--;
    return fread(&size, sizeof size, 1, queue->file) == 1 &&
           fread(g_string_set_size(row, size)->str, size, 1, queue->file) == 1;
}

bool row_queue_is_empty(const struct row_queue *queue)
{
    return queue->in_memory.length == 0 && queue->rows_in_file == 0;
}

void row_queue_clear(struct row_queue *queue)
{
    g_queue_clear_full(&queue->in_memory, (GDestroyNotify)g_bytes_unref);
    if (queue->file)
        fclose(queue->file);
    *queue = (struct row_queue){0};
}
