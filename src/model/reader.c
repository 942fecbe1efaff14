#include "model/reader.h"

#include "base/error.h"
#include "base/sizes.h"

#include <float.h>
#include <math.h>

/* With more than one pixel in this many far out of range, an image is in a new range. */
enum { PIXELS_PER_STRAY = 20 };

static bool accepts(const pith_reader *reader, const float *values, size_t feature)
{
    const float value = values[feature];
    if (isnan(value))
        return reader->allow_nan;
    return (value >= reader->low && value <= reader->high) ||
           (isfinite(value) && pith_holds_words(reader->codebook, feature));
}

static bool read_standardised(const pith_reader *reader, size_t stored_row, float *values)
{
    bool acceptable = true;
    pith_scale_row(reader->scales, &reader->data, stored_row, values);
    const float *low = reader->scales->low, *high = reader->scales->high;
    unsigned ordinary = 1; /* as most rows are; this loop has no branches, and so takes vectors */
    for (size_t j = 0; j < reader->data.features; j++)
        ordinary &= (unsigned)(values[j] >= low[j]) & (values[j] <= high[j]) &
                    (values[j] >= reader->low) & (values[j] <= reader->high);
    for (size_t j = 0; !ordinary && j < reader->data.features; j++) {
        if (!accepts(reader, values, j))
            acceptable = false;
        else if (reader->hides_outliers && pith_is_outlier(reader->scales, j, values[j]))
            values[j] = reader->allow_nan ? NAN : 0;
    }
    return acceptable;
}

/* The row as floats in the model's units, which may be `values`. */
static const float *fetch_floats(const pith_reader *reader, const void *row, float *values)
{
    const pith_data *data = &reader->data;
    const bool has_codes = data->schema && data->schema->missing_number_count;
    if (data->type == PITH_F32 && reader->to_model_units == 1 && !has_codes)
        return row;
    pith_to_floats(row, data->type, values, data->features);
    for (size_t j = 0; reader->to_model_units != 1 && j < data->features; j++)
        values[j] *= reader->to_model_units;
    for (size_t j = 0; has_codes && j < data->features; j++)
        if (pith_is_missing_code(data, pith_value_at(row, data->type, j)) &&
            !pith_is_category(data, j))
            values[j] = NAN;
    return values;
}

/* A few pixels that lie more than the range's width outside it, such as a sensor's hot ones, count
 * as black or white. Returns `pixels`, or `values` with the changed image. */
static const float *without_stray_pixels(const pith_reader *reader, const float *pixels,
                                         float *values)
{
    const size_t features = reader->data.features;
    const float black = reader->black, white = reader->white;
    const float least = black - (white - black), most = white + (white - black);
    size_t strays = 0;
    for (size_t j = 0; j < features; j++)
        strays += (pixels[j] < least) | (pixels[j] > most);
    if (strays == 0 || strays > div_up(features, PIXELS_PER_STRAY))
        return pixels;
    for (size_t j = 0; j < features; j++) {
        const float x = pixels[j];
        values[j] = !isfinite(x) ? x : x < least ? black : x > most ? white : x;
    }
    return values;
}

/* A second look at a row with a value out of range, which may be a pixel to clip, or a category. */
static bool reconsider(const pith_reader *reader, float *values)
{
    bool acceptable = true;
    for (size_t j = 0; j < reader->data.features; j++) {
        if (reader->clips && isfinite(values[j]))
            values[j] = values[j] < 0 ? 0 : values[j] > 1 ? 1 : values[j];
        acceptable &= accepts(reader, values, j);
    }
    return acceptable;
}

bool pith_read_row(const pith_reader *reader, size_t stored_row, float *values)
{
    const pith_data *data = &reader->data;
    const void *row = pith_row_address(data, stored_row);
    if (reader->plain_bytes) {
        reader->kernels->from_bytes(row, reader->scaler.common_factor, values, data->features);
        return true;
    }
    if (reader->scales->robust)
        return read_standardised(reader, stored_row, values);
    const float *floats = fetch_floats(reader, row, values);
    if (reader->hides_outliers && reader->white > reader->black)
        floats = without_stray_pixels(reader, floats, values);
    return reader->kernels->normalise(&reader->scaler, floats, reader->low, reader->high,
                                      reader->allow_nan, values, data->features) ||
           reconsider(reader, values);
}

void pith_unscale_row(const pith_reader *reader, const float *values, float *out, size_t features)
{
    reader->kernels->denormalise(&reader->scaler, values, out, features);
    for (size_t j = 0; reader->to_model_units != 1 && j < features; j++)
        out[j] /= reader->to_model_units;
    if (reader->scales->robust)
        pith_unscale_special(reader->scales, values, out, features);
}

void pith_prefetch_row(const pith_data *data, size_t stored_row)
{
    /* Past a page, the processor has seen the pattern. */
    const char *raw = pith_row_address(data, stored_row);
    size_t bytes = min_size(data->features * pith_type_bytes(data->type), 4096);
    for (size_t at = 0; at < bytes; at += 64)
        __builtin_prefetch(raw + at);
    __builtin_prefetch(raw + bytes - 1);
}

static pith_status describe_fault(const pith_reader *reader, size_t row, const float *values,
                                  pith_error *error)
{
    const pith_data *data = &reader->data;
    size_t feature = 0;
    while (accepts(reader, values, feature))
        feature++;
    const double value = pith_value_at(pith_row_address(data, row), data->type, feature);
    const char *cause = isnan(values[feature])   ? "this model does not allow missing values"
                        : isinf(value)           ? "values must be finite"
                        : isinf(values[feature]) ? "after scaling, it is too large for a float"
                                                 : "likelihood bernoulli needs values from 0 to 1 "
                                                   "after scaling; rescale them, or choose "
                                                   "gaussian, mse or l1";
    return PITH_FAIL(error, PITH_BAD_DATA, "%s is %g: %s", pith_name_cell(data, row, feature).text,
                     value, cause);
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
