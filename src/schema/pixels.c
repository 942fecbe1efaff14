#include "schema/pixels.h"

#include "base/sizes.h"
#include "schema/data.h"
#include "schema/outliers.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLED_IMAGES = 1024,
    SAMPLED_FOR_UNITS = 16,
    FEWEST_PIXELS = 256 /* from which to judge that images leave most of a range unused */
};
#define LEAST_CONTRAST 0.25 /* of the full scale; images with less are stretched */
#define OVERSHOOT 1.02      /* values may pass a usual full scale by this much */

double pith_data_full_scale(const pith_data *data)
{
    float chunk[256] = {0};
    for (size_t row = 0; row < data->rows; row++) {
        const char *values = pith_row_address(data, pith_stored_row(data, row));
        for (size_t first = 0; first < data->features; first += COUNT_OF(chunk)) {
            size_t count = min_size(COUNT_OF(chunk), data->features - first);
            pith_to_floats(values + first * pith_type_bytes(data->type), data->type, chunk, count);
            int above_one = 0;
            for (size_t i = 0; i < count; i++)
                above_one |= chunk[i] > 1;
            if (above_one)
                return pith_type_maximum(data->type);
        }
    }
    return 1;
}

/* The largest of sign * pixel, leaving out images in which that is a gross outlier. `top` is the
 * brightest pixel, or INFINITY where that is sought. */
static double extreme_pixel(const pith_data *data, double sign, double top)
{
    double extremes[SAMPLED_IMAGES], sample[SAMPLED_IMAGES];
    const size_t images = min_size(data->rows, SAMPLED_IMAGES);
    size_t count = 0;
    for (size_t i = 0; i < images; i++) {
        const void *row = pith_row_address(data, pith_sampled_row(data, images, i));
        double extreme = -INFINITY;
        for (size_t j = 0; j < data->features; j++) {
            double value = pith_value_at(row, data->type, j);
            if (sign * value > extreme && isfinite(value) && !pith_is_missing_code(data, value))
                extreme = sign * value;
        }
        if (isfinite(extreme))
            extremes[count++] = extreme;
    }
    if (count == 0)
        return 0;
    pith_sort(extremes, count);
    const pith_fences fences = pith_find_fences(memcpy(sample, extremes, count * sizeof *sample),
                                                count, PITH_CELL_RULE, NULL);
    const size_t spared =
        count < PITH_FEWEST_SCREENED ? 0 : (size_t)ceil(PITH_OUTLIER_SHARE * (double)count);
    const double usual = extremes[count - 1 - spared];
    /* Saturated images, and those on black, share one extreme, so the fences have no scale to go
     * by. The scale is then its distance to 0, or to the top. */
    const bool shared = usual == extremes[count / 2];
    const double limit =
        shared ? usual + (usual > 0 ? usual : top + usual) : fmax(fences.high, usual);
    while (count > 1 && extremes[count - 1] > limit)
        count--;
    return sign * extremes[count - 1];
}

/* The narrowest of the depths that cameras and files have that holds `top`; else `top` itself. */
static double usual_full_scale(double top)
{
    static const double scales[] = {1, 255, 1023, 4095, 16383, 65535};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (top <= scales[i] * OVERSHOOT)
            return scales[i];
    return top;
}

pith_pixel_range pith_find_pixel_range(const pith_data *data)
{
    if (data->full_scale > 0)
        return (pith_pixel_range){data->full_scale, 0, 1};
    const double top = extreme_pixel(data, 1, INFINITY), bottom = extreme_pixel(data, -1, top);
    const double usual = usual_full_scale(top);
    const bool few = mul_sizes(data->rows, data->features) < FEWEST_PIXELS;
    /* Floats on a scale of 1 are held to it, so they must fit it exactly. */
    const bool fits = bottom >= 0 && (usual > 1 || top <= 1);
    if (top == bottom || (fits && (few || top - bottom >= LEAST_CONTRAST * usual)))
        return (pith_pixel_range){usual, 0, 1};
    const bool typed = fits && (usual == 1 || (data->type == PITH_U8 && !data->packed));
    const double full_scale = typed ? usual : fmax(top, -bottom);
    return (pith_pixel_range){full_scale, bottom / full_scale, top / full_scale};
}

/* Whether most pixels that are not 0 lie above `limit`. */
static bool mostly_above(const pith_data *data, double limit)
{
    const size_t images = min_size(data->rows, SAMPLED_FOR_UNITS);
    size_t lit = 0, above = 0;
    for (size_t i = 0; i < images; i++) {
        const void *row = pith_row_address(data, pith_sampled_row(data, images, i));
        for (size_t j = 0; j < data->features; j++) {
            double value = pith_value_at(row, data->type, j);
            lit += value > 0;
            above += value > limit;
        }
    }
    return 2 * above > lit;
}

double pith_match_full_scale(double trained, const pith_data *data)
{
    if (data->full_scale > 0)
        return data->full_scale;
    const bool bytes = data->type == PITH_U8;
    const bool integers = pith_type_maximum(data->type) > 0 || data->packed;
    if (trained >= UINT8_MAX && pith_data_full_scale(data) == 1)
        return 1;
    if (trained > UINT8_MAX && bytes && !data->packed)
        return UINT8_MAX;
    if (integers && (trained == 1 || (trained == UINT8_MAX && !bytes)) &&
        mostly_above(data, 2 * trained))
        return bytes ? UINT8_MAX : usual_full_scale(extreme_pixel(data, 1, INFINITY));
    return trained;
}

void pith_unit_pixels(pith_pixel_range range, const pith_data *data, size_t stored_row,
                      float *pixels)
{
    const void *row = pith_row_address(data, stored_row);
    const double black = range.black * range.full_scale;
    const double factor = 1 / ((range.white - range.black) * range.full_scale);
    for (size_t j = 0; j < data->features; j++) {
        double value = pith_value_at(row, data->type, j);
        pixels[j] = pith_is_missing_code(data, value) ? NAN : (float)((value - black) * factor);
    }
}
