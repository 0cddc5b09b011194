#include "common/keyfile.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_SIZE = 16 << 20, MAX_INCLUDE_DEPTH = 8, MAX_FILES = 1024 };

struct reader {
    keyfile_visitor *visit;
    void *context;
    unsigned depth;
    unsigned files;
};

static bool read_file(struct reader *reader, const char *path, struct error *error);

static bool load(const char *path, char **text, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(error, "cannot read %s: %m", path);

    *text = malloc(MAX_FILE_SIZE + 1);
    const size_t size = *text ? fread(*text, 1, MAX_FILE_SIZE + 1, file) : 0;
    bool ok = true;
    if (!*text || ferror(file))
        ok = fail(error, "cannot read %s: %m", path);
    else if (size > MAX_FILE_SIZE)
        ok = fail(error, "%s is larger than %d MiB", path, MAX_FILE_SIZE >> 20);
    else if (memchr(*text, '\0', size))
        ok = fail(error, "%s is not plain text: save it as UTF-8", path);
    else
        (*text)[size] = '\0';
    fclose(file);
    return ok;
}

/* Cuts the next line off *text, less its comment and joined with the lines that continue it. */
static char *next_line(char **text, unsigned *line_number)
{
    char *const line = *text;
    char *end = line;
    bool continued = true;

    while (continued && *text) {
        char *part = *text;
        char *const newline = strpbrk(part, "\r\n");
        *text = newline ? newline + (strncmp(newline, "\r\n", 2) == 0 ? 2 : 1) : NULL;
        part[strcspn(part, "#\r\n")] = '\0';
        part = text_trim(part);
        size_t length = strlen(part);
        continued = length > 0 && part[length - 1] == '\\';
        length -= continued;
        memmove(end, part, length);
        end += length;
        *end = '\0';
        ++*line_number;
    }
    return line;
}

static bool starts_with_key(const char *text)
{
    const size_t length = strcspn(text, "=,/" BLANKS);
    return length > 0 && text[length + strspn(text + length, BLANKS)] == '=';
}

/* Cuts a value off *line. Without quotes it runs up to the next key, so lists may hold spaces. */
static char *next_value(char **line)
{
    char *const start = *line + strspn(*line, BLANKS);

    if (*start == '"') {
        *line = start + 1;
        char *const value = strsep(line, "\"");
        return *line ? value : NULL;
    }
    char *end = *line + strcspn(*line, BLANKS);
    while (*end && !starts_with_key(end + strspn(end, BLANKS))) {
        end += strspn(end, BLANKS);
        end += strcspn(end, BLANKS);
    }
    char *const value = *line;
    *line = *end ? end + 1 : end;
    *end = '\0';
    return text_trim(value);
}

static bool read_pairs(const struct reader *reader, char *line, struct error *error)
{
    while (*(line += strspn(line, BLANKS))) {
        if (!starts_with_key(line))
            return fail(error, "expected Key=Value, found \"%.60s\"", line);
        const char *const key = text_trim(strsep(&line, "="));
        const char *const value = next_value(&line);
        if (!value)
            return fail(error, "the value of %s lacks its closing quote", key);
        if (!reader->visit(reader->context, key, value, error))
            return false;
    }
    return true;
}

// NOLINTBEGIN(misc-no-recursion): MAX_INCLUDE_DEPTH bounds it
static bool read_line(struct reader *reader, const char *path, char *line, struct error *error)
{
    const size_t word = strcspn(line, BLANKS);
    if (word != strlen("Include") || strncasecmp(line, "Include", word) != 0)
        return read_pairs(reader, line, error);
    if (reader->depth == MAX_INCLUDE_DEPTH || reader->files == MAX_FILES)
        return fail(error, "too many Include lines lead here");

    const char *const name = text_trim(line + word);
    const char *const slash = strrchr(path, '/');
    char included[PATH_MAX];
    snprintf(included, sizeof included, "%.*s%s",
             slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
    reader->depth++;
    reader->files++;
    const bool ok = read_file(reader, included, error);
    reader->depth--;
    return ok;
}

static bool read_file(struct reader *reader, const char *path, struct error *error)
{
    char *text = NULL;
    bool ok = load(path, &text, error);
    char *rest = ok ? text : NULL;

    if (rest && strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        rest += strlen(BYTE_ORDER_MARK);
    for (unsigned line_number = 0; rest;) {
        const unsigned first_line = line_number + 1;
        struct error cause;
        if (!read_line(reader, path, next_line(&rest, &line_number), &cause) && ok)
            ok = fail(error, "%s:%u: %s", path, first_line, cause.text);
    }
    free(text);
    return ok;
}
// NOLINTEND(misc-no-recursion)

bool keyfile_read(const char *path, keyfile_visitor *visit, void *context, struct error *error)
{
    struct reader reader = {.visit = visit, .context = context};
    return read_file(&reader, path, error);
}
