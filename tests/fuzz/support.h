/* What the fuzz targets share. */
#ifndef PITH_TESTS_FUZZ_SUPPORT_H
#define PITH_TESTS_FUZZ_SUPPORT_H

#include "base/sizes.h"
#include "pith/io.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))
_Noreturn void fail(const char *condition);

/* A table with a timestamp, two features and a label. */
extern const char example_table[];
extern const char mixed_table[]; /* with categories and gaps */

/* A small model with the dataset's notes. The features of `config` are the dataset's. */
pith_model *small_model(const pith_dataset *set, pith_config config);

/* A small model of mixed_table, trained, with an imputer and centres. */
pith_model *mixed_model(void);

/* Reads all that the dataset points to, and checks what its interface promises. */
void inspect(const pith_dataset *set);
void read_and_inspect(const void *bytes, size_t size, const pith_read_options *options);

/* The path of a file in memory that holds these bytes until the next call. */
const char *as_file(const void *bytes, size_t size);

/* Reads an array from memory and from a file, with options that depend on its size. */
void fuzz_array(const uint8_t *bytes, size_t size);

#endif
