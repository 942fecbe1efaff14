/* Files for the readers' tests, and datasets as short strings to compare. */
#ifndef PITH_TESTS_IO_SUPPORT_H
#define PITH_TESTS_IO_SUPPORT_H

#include "base/sizes.h"
#include "pith/io.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OPTIONS(...) (&(pith_read_options){__VA_ARGS__})

extern pith_error error;
#define MUST(call) cr_assert((call) == PITH_OK, "%s", error.message)
#define EXPECT_HAS(text, part)                                                                     \
    cr_expect(strstr(text, part), "'%s' is not in: %s", (const char *)(part), (const char *)(text))

/* A suite's .init and .fini: each test runs in an empty folder of its own. */
void enter_scratch(void);
void leave_scratch(void);

/* These make the folders on the way. */
FILE *create(const char *path);
void put_bytes(const char *path, const void *bytes, size_t size);
void put_text(const char *path, const char *text);
void put_gzip(const char *path, const void *bytes, size_t size);
/* An IDX file of bytes, gzipped if its name says so. `side` 0 makes labels. */
void put_idx(const char *path, uint8_t rows, uint8_t side, const uint8_t *values);
void put_npy(const char *path, const char *type, bool fortran, const char *shape,
             const void *values, size_t size);

/* The results below stay valid until the next call of the same function. */
const char *contents(const char *path, size_t *size);
const pith_dataset *load(const char *path, const pith_read_options *options);
const pith_dataset *load_text(const char *text, const pith_read_options *options);
/* The message of a file that must be refused. */
const char *refusal(const char *path, const pith_read_options *options);
const char *text_refusal(const char *text, const pith_read_options *options);

const char *joined(pith_names names);
/* "1 2;3 4" */
const char *values_of(const pith_dataset *set);
/* "a,b=1 2;3 4" */
const char *table_of(const pith_dataset *set);
/* "cat:0,dog:1" */
const char *labels_of(const pith_dataset *set);

/* An untrained model that has been through a file, with the notes of `set`. It lives until the
 * next call. */
pith_model *model_of(const pith_dataset *set, bool conditional);

#endif
