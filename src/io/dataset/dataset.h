/* A dataset while it is being read, and the steps that readers share. */
#ifndef PITH_IO_DATASET_H
#define PITH_IO_DATASET_H

#include "io/source/buffer.h"
#include "io/source/source.h"
#include "os/files.h"
#include "schema/names.h"

#include <math.h>

typedef struct dataset {
    pith_dataset view; /* first, so that the public pointer converts back */

    const void *values; /* [rows][width], in `storage` or in `mapping` */
    pith_type type;
    bool packed;     /* `type` is the reader's choice, not the file's */
    bool fixed_type; /* pith_dataset_add_row must not widen it */
    size_t rows, width;
    pith_shape shape;
    buffer storage;
    pith_mapping mapping;
    bool cut; /* the limit left rows unread */

    /* Per row, or empty. Those of the view's row 0 are at `lead`. */
    buffer label_text;  /* strings, one after another, until they are numbered */
    buffer labels;      /* int32_t */
    buffer lines;       /* uint64_t */
    buffer text_starts; /* size_t [carried.count], into `text` */
    buffer text;
    size_t lead;

    /* With keep_text. */
    struct {
        buffer text, header;
        buffer rows; /* a span of `text` for each */
        char delimiter;
    } file;

    pith_schema *schema;
    size_t schema_notices; /* how many of its notices have been passed on */
    name_set carried, notices;
    name_set columns, classes; /* numbers, where the schema has no names */
    bool carries_labels;       /* a carried column holds them */
} dataset;

static inline const dataset *dataset_of(const pith_dataset *view) { return (const dataset *)view; }

static inline bool is_carried(const pith_column *c)
{
    return c->role >= PITH_ROLE_LABEL || c->type == PITH_COLUMN_CATEGORY;
}

static inline size_t type_bytes(pith_type type)
{
    return type == PITH_U8 ? 1 : type == PITH_U16 ? 2 : type == PITH_F32 ? 4 : 8;
}

static inline size_t shape_values(pith_shape shape)
{
    return mul_sizes(mul_sizes(shape.width, shape.height), shape.channels);
}

static inline double load_value(const void *values, pith_type type, size_t index)
{
    return type == PITH_U8    ? ((const uint8_t *)values)[index]
           : type == PITH_U16 ? ((const uint16_t *)values)[index]
           : type == PITH_F32 ? (double)((const float *)values)[index]
                              : ((const double *)values)[index];
}

/* `value` must be in the type's range; integers are rounded. */
static inline void store_value(void *values, pith_type type, size_t index, double value)
{
    if (type == PITH_U8)
        ((uint8_t *)values)[index] = (uint8_t)lrint(value);
    else if (type == PITH_U16)
        ((uint16_t *)values)[index] = (uint16_t)lrint(value);
    else if (type == PITH_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

/* Puts "name: " before the message of a failure, and passes the status on. */
pith_status pith_prefix_error(pith_status status, const char *name, pith_error *error);
/* Adds the text of the next carried cell. A doubled quote in `quoted` text stands for one. */
void pith_dataset_carry(dataset *set, const char *text, size_t size, bool quoted);
/* Adds row[set->width], in the narrowest type that holds every value so far exactly. */
pith_status pith_dataset_add_row(dataset *set, const double *row, pith_error *error);
/* Takes over `values` in place of the present ones. */
void pith_dataset_adopt(dataset *set, buffer values, pith_type type);
/* Points the view at what has been read, and at its schema. */
pith_status pith_dataset_publish(dataset *set, pith_error *error);
void pith_dataset_clear(dataset *set);
/* Hands an allocated dataset to the caller or, after a failure, frees it. */
pith_status pith_dataset_deliver(pith_status status, dataset *set, pith_dataset **view);

#endif
