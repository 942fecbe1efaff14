/* Converts images between sizes, channels and depths. Resizing is bilinear, with the filter widened
 * when shrinking so that every pixel counts. */
#include "io/image/picture.h"

#include <stdlib.h>
#include <string.h>

/* Makes `to_count` items of `from_count`; an item is `length` floats. */
static void resample(const float *from, size_t from_count, float *to, size_t to_count,
                     size_t length)
{
    double scale = (double)from_count / (double)to_count, reach = scale > 1 ? scale : 1;
    for (size_t i = 0; i < to_count; i++, to += length) {
        double centre = ((double)i + 0.5) * scale;
        size_t first = centre > reach ? (size_t)(centre - reach) : 0;
        size_t end = min_size((size_t)(centre + reach) + 1, from_count);
        float total = 0;
        memset(to, 0, length * sizeof *to);
        for (size_t j = first; j < end; j++) {
            float weight = (float)(reach - fabs((double)j + 0.5 - centre));
            if (weight <= 0)
                continue;
            total += weight;
            for (size_t k = 0; k < length; k++)
                to[k] += weight * from[j * length + k];
        }
        for (size_t k = 0; k < length; k++)
            to[k] /= total;
    }
}

/* Channel `c` of a pixel that is to have `to` channels. */
static double channel_of(const float *pixel, size_t from, size_t to, size_t c)
{
    if (from == 3 && to == 1)
        return 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
    return pixel[from == to ? c : 0];
}

static void store_pixels(const float *pixels, size_t channels, double gain, void *to,
                         pith_shape shape, pith_type type)
{
    double most = type == PITH_U8 ? UINT8_MAX : type == PITH_U16 ? UINT16_MAX : INFINITY;
    for (size_t i = 0; i < (size_t)shape.width * shape.height; i++) {
        for (size_t c = 0; c < shape.channels; c++) {
            double value = gain * channel_of(pixels + i * channels, channels, shape.channels, c);
            store_value(to, type, i * shape.channels + c, value > most ? most : value);
        }
    }
}

static bool same_form(pith_shape a, pith_type a_type, pith_shape b, pith_type b_type)
{
    return a.width == b.width && a.height == b.height && a.channels == b.channels &&
           a_type == b_type;
}

pith_status pith_convert_image(const void *from, pith_shape from_shape, pith_type from_type,
                               void *to, pith_shape to_shape, pith_type to_type, pith_error *error)
{
    size_t channels = from_shape.channels;
    if (same_form(from_shape, from_type, to_shape, to_type)) {
        memcpy(to, from, shape_values(to_shape) * type_bytes(to_type));
        return PITH_OK;
    }
    if (channels != to_shape.channels && channels * to_shape.channels != 3)
        return PITH_FAIL(error, PITH_INVALID, "images with %zu channels cannot be given %u",
                         channels, to_shape.channels);
    pith_data lines = {.values = from,
                       .type = from_type,
                       .rows = from_shape.height,
                       .features = from_shape.width * channels};
    size_t narrow = to_shape.width * channels;
    size_t floats = add_sizes(lines.features, mul_sizes(narrow, lines.rows + to_shape.height));
    float *line = calloc(floats, sizeof *line);
    if (!line)
        return OUT_OF_MEMORY(error);
    float *narrowed = line + lines.features, *result = narrowed + narrow * lines.rows;
    for (size_t y = 0; y < lines.rows; y++) {
        pith_data_row(&lines, y, line);
        resample(line, from_shape.width, narrowed + y * narrow, to_shape.width, channels);
    }
    resample(narrowed, lines.rows, result, to_shape.height, narrow);
    store_pixels(result, channels, from_type == to_type ? 1 : UINT16_MAX / UINT8_MAX, to, to_shape,
                 to_type);
    free(line);
    return PITH_OK;
}

pith_status pith_convert_rows(dataset *set, pith_shape shape, pith_type type, pith_error *error)
{
    if (same_form(set->shape, set->type, shape, type))
        return PITH_OK;
    size_t from_bytes = set->width * type_bytes(set->type);
    size_t to_bytes = mul_sizes(shape_values(shape), type_bytes(type));
    buffer out = {.size = mul_sizes(set->rows, to_bytes)};
    pith_status status = pith_buffer_reserve(&out, out.size) ? PITH_OK : OUT_OF_MEMORY(error);
    for (size_t row = 0; status == PITH_OK && row < set->rows; row++)
        status =
            pith_convert_image((const char *)set->values + row * from_bytes, set->shape, set->type,
                               (char *)out.bytes + row * to_bytes, shape, type, error);
    pith_dataset_adopt(set, out, type);
    set->shape = shape;
    set->width = shape_values(shape);
    return status;
}
