/* libFuzzer's entry points. FUZZ_TARGET names the target, and without it they are listed. Its first
 * inputs are written to FUZZ_CORPUS. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "accounting/model/packing.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

const char *fuzz_directory;

static const struct target *target;

void fuzz_sow(const void *data, size_t size)
{
    static unsigned count;
    g_autofree char *path = g_strdup_printf("%s/seed-%u", getenv("FUZZ_CORPUS"), count++);

    g_assert_true(g_file_set_contents_full(path, data, (gssize)size, 0, 0600, NULL));
}

void fuzz_sow_message(const ProtobufCMessage *message)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();

    packing_append(packed, message);
    fuzz_sow(packed->data, packed->len);
}

char *fuzz_file(const char *name, const void *data, size_t size)
{
    char *const path = g_build_filename(fuzz_directory, name, NULL);

    g_assert_true(g_file_set_contents_full(path, data, (gssize)size, 0, 0600, NULL));
    return path;
}

void fuzz_check_printable(const char *text)
{
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_next_char(text))
        g_assert_false(g_unichar_iscntrl(g_utf8_get_char(text)));
}

bool fuzz_outcome(bool ok, const struct error *error)
{
    if (!ok) {
        g_assert_cmpstr(error->text, !=, "");
        fuzz_check_printable(error->text);
    }
    return ok;
}

/* GLib's own way to end is a trap, after which libFuzzer would not keep the input. */
static void give_up(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                    G_GNUC_UNUSED void *context)
{
    if (!(level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING)))
        return;
    fprintf(stderr, "%s\n", message);
    abort();
}

static void choose_target(const char *name)
{
    const struct target *const lists[] = {node_targets, store_targets, text_targets, wire_targets,
                                          command_targets};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const struct target *one = lists[i]; one->name; one++)
            if (!name)
                puts(one->name);
            else if (strcmp(one->name, name) == 0)
                target = one;
    if (name && !target)
        fprintf(stderr, "there is no target %s\n", name);
    if (!target)
        exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    choose_target(getenv("FUZZ_TARGET"));
    g_log_set_default_handler(give_up, NULL);
    fuzz_directory = g_dir_make_tmp("fuzz-XXXXXX", NULL);
    if (!getenv("FUZZ_CORPUS"))
        return 0;
    if (target->sow)
        target->sow();
    for (size_t i = 0; i < G_N_ELEMENTS(target->seeds) && target->seeds[i]; i++)
        fuzz_sow(target->seeds[i], strlen(target->seeds[i]));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (target->run) {
        target->run(data, size);
    } else {
        g_autofree char *padded = g_strndup((const char *)data, size);
        g_autofree char *text = g_strdup(padded); /* so that ASan sees a read past the NUL */
        target->run_text(text);
    }
    return 0;
}

/* Changed bytes seldom leave a message whole, so most changes go to its fields. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    const size_t mutated =
        target->message && seed % 8 != 0 ? fuzz_mutate(target->message, data, size, room, seed) : 0;

    return mutated ? mutated : LLVMFuzzerMutate(data, size, room);
}
