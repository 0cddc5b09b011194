/* What the targets of the fuzzer share. See scripts/fuzz. */
#ifndef MPIACCT_TESTS_FUZZ_H
#define MPIACCT_TESTS_FUZZ_H

#include <glib.h>
#include <protobuf-c/protobuf-c.h>
#include <stdio.h>

#include "accounting/model/query.pb-c.h"
#include "common/error.h"

/* The day after the first job of fuzz_filled_store. */
#define FUZZ_NOW 1700086400

/* A target has run or run_text, and sow or seeds. */
struct target {
    const char *name;
    void (*run)(const uint8_t *data, size_t size);
    void (*run_text)(char *text);
    void (*sow)(void); /* calls fuzz_sow for each first input */
    const char *seeds[8];
    const ProtobufCMessageDescriptor *message; /* what the input is, if it is a message */
};

/* Each ends with a row of zeros. */
extern const struct target node_targets[], store_targets[], text_targets[], wire_targets[],
    command_targets[];

void fuzz_sow(const void *data, size_t size);
void fuzz_sow_message(const ProtobufCMessage *message);

/* Writes a file of this name in the run's own directory. Free the path with g_free. */
char *fuzz_file(const char *name, const void *data, size_t size);
extern const char *fuzz_directory;

/* Text must be UTF-8 with no control character. */
void fuzz_check_printable(const char *text);

/* Returns ok. If that is false, error must be fit for a log. */
bool fuzz_outcome(bool ok, const struct error *error);

/* Changes one field of a packed message. Returns the new size, or 0 if it is no such message. */
size_t fuzz_mutate(const ProtobufCMessageDescriptor *type, uint8_t *data, size_t size, size_t room,
                   unsigned seed);

/* A record that must be stored or rejected, and then shown. Returns whether it was stored. */
bool fuzz_store_record(const uint8_t *record, size_t size);

/* The path of a store that holds a few jobs. */
const char *fuzz_filled_store(void);

/* A report takes a statement for each day of its period, and over a century is slow to fuzz. */
bool fuzz_period_is_short(const Query__Filter *filter);

/* Each command's parser, and what follows from it on that store. */
void fuzz_mpiacct(char **argv);
void fuzz_qacct(char **argv);
void fuzz_stat(char **argv);
void fuzz_report(char **argv);
void fuzz_run(char **argv);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#endif
