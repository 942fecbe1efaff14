/* Reaching the values of a pith_data. */
#ifndef PITH_SCHEMA_DATA_H
#define PITH_SCHEMA_DATA_H

#include "pith/pith.h"

static inline size_t pith_stored_row(const pith_data *data, size_t row)
{
    return data->select ? data->select[row] : row;
}

static inline size_t pith_type_bytes(pith_type type)
{
    return type == PITH_U8 ? 1 : type == PITH_U16 ? 2 : type == PITH_F32 ? 4 : 8;
}

/* The largest value of an integer type; 0 for floats. */
static inline double pith_type_maximum(pith_type type)
{
    return type == PITH_U8 ? UINT8_MAX : type == PITH_U16 ? UINT16_MAX : 0;
}

static inline const void *pith_row_address(const pith_data *data, size_t stored_row)
{
    size_t stride = data->stride ? data->stride : data->features;
    return (const char *)data->values + stored_row * stride * pith_type_bytes(data->type);
}

static inline double pith_value_at(const void *row, pith_type type, size_t feature)
{
    return type == PITH_F64   ? ((const double *)row)[feature]
           : type == PITH_F32 ? ((const float *)row)[feature]
           : type == PITH_U8  ? ((const uint8_t *)row)[feature]
                              : (double)((const uint16_t *)row)[feature];
}

void pith_to_floats(const void *from, pith_type type, float *to, size_t count);

static inline bool pith_is_category(const pith_data *data, size_t feature)
{
    const pith_schema *schema = data->schema;
    return schema && schema->categories && feature < schema->width &&
           schema->categories[feature].count;
}

/* Whether `value`, from `data`, is one of its schema's declared codes for a missing cell. */
static inline bool pith_is_missing_code(const pith_data *data, double value)
{
    for (size_t i = 0; data->schema && i < data->schema->missing_number_count; i++) {
        double code = data->schema->missing_numbers[i];
        if (value == (data->type == PITH_F32 ? (float)code : code))
            return true;
    }
    return false;
}

/* Row `index` of a sample of `count` rows that are spread over the view, in order. */
size_t pith_sampled_row(const pith_data *data, size_t count, size_t index);

typedef struct pith_mention {
    char text[160];
} pith_mention;

/* For messages: "column 'temp'", else "column 3". A window's steps share their column's name. */
pith_mention pith_name_column(const pith_data *data, size_t feature);

/* The same after the cell's line or row: "line 12, column 'temp'". */
pith_mention pith_name_cell(const pith_data *data, size_t stored_row, size_t feature);

#endif
