#include "model/reader.h"

#include "base/error.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

static size_t value_bytes(pith_type type)
{
    return type == PITH_U8 ? 1 : type == PITH_U16 ? 2 : type == PITH_F32 ? 4 : 8;
}

double pith_type_maximum(pith_type type)
{
    return type == PITH_U8 ? UINT8_MAX : type == PITH_U16 ? UINT16_MAX : 0;
}

static const void *row_address(const pith_data *data, size_t stored_row)
{
    size_t stride = data->stride ? data->stride : data->features;
    return (const char *)data->values + stored_row * stride * value_bytes(data->type);
}

static void to_floats(const void *from, pith_type type, float *to, size_t count)
{
    switch (type) {
    case PITH_F32:
        memcpy(to, from, count * sizeof *to);
        break;
    case PITH_U8:
        for (size_t i = 0; i < count; i++)
            to[i] = ((const uint8_t *)from)[i];
        break;
    case PITH_U16:
        for (size_t i = 0; i < count; i++)
            to[i] = ((const uint16_t *)from)[i];
        break;
    case PITH_F64:
        for (size_t i = 0; i < count; i++)
            to[i] = (float)((const double *)from)[i];
        break;
    }
}

void pith_data_row(const pith_data *data, size_t row, float *values)
{
    to_floats(row_address(data, pith_stored_row(data, row)), data->type, values, data->features);
}

double pith_data_full_scale(const pith_data *data)
{
    float chunk[256] = {0};
    for (size_t row = 0; row < data->rows; row++) {
        const char *values = row_address(data, pith_stored_row(data, row));
        for (size_t first = 0; first < data->features; first += COUNT_OF(chunk)) {
            size_t count = min_size(COUNT_OF(chunk), data->features - first);
            to_floats(values + first * value_bytes(data->type), data->type, chunk, count);
            int above_one = 0;
            for (size_t i = 0; i < count; i++)
                above_one |= chunk[i] > 1;
            if (above_one)
                return pith_type_maximum(data->type);
        }
    }
    return 1;
}

bool pith_read_row(const pith_reader *reader, size_t stored_row, float *values)
{
    const pith_data *data = &reader->data;
    const void *raw = row_address(data, stored_row);
    if (reader->plain_bytes) {
        reader->kernels->from_bytes(raw, reader->scaler.common_factor, values, data->features);
        return true;
    }
    if (data->type != PITH_F32) {
        to_floats(raw, data->type, values, data->features);
        raw = values;
    }
    return reader->kernels->normalise(&reader->scaler, raw, reader->low, reader->high,
                                      reader->allow_nan, values, data->features);
}

void pith_prefetch_row(const pith_data *data, size_t stored_row)
{
    /* Past a page, the processor has seen the pattern. */
    const char *raw = row_address(data, stored_row);
    size_t bytes = min_size(data->features * value_bytes(data->type), 4096);
    for (size_t at = 0; at < bytes; at += 64)
        __builtin_prefetch(raw + at);
    __builtin_prefetch(raw + bytes - 1);
}

static pith_status describe_fault(const pith_reader *reader, size_t row, const float *values,
                                  pith_error *error)
{
    size_t column = 0;
    while (isnan(values[column]) ? reader->allow_nan
                                 : values[column] >= reader->low && values[column] <= reader->high)
        column++;
    float value = values[column];
    const char *cause = isnan(value)   ? "this model does not allow missing values"
                        : isinf(value) ? "values must be finite 32-bit floats"
                                       : "likelihood bernoulli needs values from 0 to 1 after "
                                         "scaling; rescale them, or choose gaussian, mse or l1";
    return PITH_FAIL(error, PITH_BAD_DATA, "row %zu, column %zu (counted from 1) is %g: %s",
                     row + 1, column + 1, (double)value, cause);
}

pith_status pith_check_values(const pith_reader *reader, float *scratch, pith_error *error)
{
    for (size_t row = 0; !reader->plain_bytes && row < reader->data.rows; row++) {
        size_t stored = pith_stored_row(&reader->data, row);
        if (!pith_read_row(reader, stored, scratch))
            return describe_fault(reader, stored, scratch, error);
    }
    return PITH_OK;
}
