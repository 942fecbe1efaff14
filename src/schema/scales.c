/* Standardising a table's columns, in double precision and without trusting every cell. */
#include "schema/scales.h"

#include "base/sizes.h"
#include "schema/outliers.h"

#include <float.h>
#include <math.h>

#define CHANGED_CONSTANT 10 /* what a model sees when a constant column changes, by any amount */
#define FURTHEST 1e6        /* scaled values stop here, so that their squares stay finite */
#define TAIL_SHARE 0.05     /* of the training values, at each end */
#define FEW_STATES 8
#define ROUNDING 1e-13 /* relative differences below this are rounding */

/* Fine-tuning keeps a column's scale between this deviation and this distance from the old mean.
 * Beyond them the likelihood's floor hides the column, or it saturates the first layer. */
#define LEAST_KEPT 0.03
#define MOST_KEPT 10

pith_scale_array pith_scale_array_at(pith_scales *scales, size_t index)
{
    const pith_scale_array arrays[] = {
        {"offset", &scales->offset},
        {"factor", &scales->factor},
        {"offset_remainder", &scales->offset_remainder},
        {"low", &scales->low},
        {"high", &scales->high},
        {"tail_low", &scales->tail_low},
        {"tail_high", &scales->tail_high},
        {"missing_code", &scales->missing_code},
        {"presence", &scales->presence},
    };
    return arrays[index];
}

void pith_reset_scales(pith_scales *scales, size_t features)
{
    scales->pixels = (pith_pixel_range){1, 0, 1};
    scales->robust = false;
    for (size_t j = 0; j < features; j++) {
        scales->offset[j] = 0;
        scales->factor[j] = 1;
    }
}

/* NaN for a cell that is missing or infinite. */
static double cell_at(const pith_data *data, size_t stored_row, size_t feature)
{
    double value = pith_value_at(pith_row_address(data, stored_row), data->type, feature);
    return isfinite(value) && !pith_is_missing_code(data, value) ? value : NAN;
}

/* Of the ascending sample[count]. A column of a few states has no tails, however rare one is. */
static pith_fences find_tails(const double *sample, size_t count)
{
    size_t levels = 1;
    for (size_t i = 1; i < count; i++)
        levels += sample[i] != sample[i - 1];
    if (levels <= FEW_STATES)
        return (pith_fences){-INFINITY, INFINITY};
    const size_t tail = (size_t)(TAIL_SHARE * (double)count);
    return (pith_fences){sample[tail], sample[count - 1 - tail]};
}

typedef struct screening {
    pith_fences fences, tails;
    float missing_code; /* outside the fences, and too frequent to be a stray; or 0 */
} screening;

/* Values that look like codes do not set the fences, so however many they are, they fall outside
 * unless the other values reach them. */
static screening screen_column(const pith_data *data, size_t feature)
{
    double sample[PITH_OUTLIER_SAMPLE];
    const size_t rows = min_size(data->rows, PITH_OUTLIER_SAMPLE);
    size_t count = 0, codes = 0, lead = 0;
    double code = 0;
    for (size_t i = 0; i < rows; i++) {
        double value = cell_at(data, pith_sampled_row(data, rows, i), feature);
        if (pith_looks_like_code(value)) { /* a majority vote finds the usual code */
            code = lead ? code : value;
            lead = value == code ? lead + 1 : lead - 1;
            codes++;
        } else if (!isnan(value)) {
            sample[count++] = value;
        }
    }
    const bool frequent = (double)codes > ceil(PITH_OUTLIER_SHARE * (double)(count + codes));
    pith_sort(sample, count);
    screening s = {.tails = find_tails(sample, count)};
    if (count && sample[0] == sample[count - 1] && codes && !frequent)
        s.fences = (pith_fences){sample[0], sample[0]};
    else
        s.fences = pith_find_fences(sample, count, PITH_CELL_RULE);
    if (frequent && !pith_within(s.fences, code) && fabs(code) <= FLT_MAX)
        s.missing_code = (float)code;
    return s;
}

static double precise_offset(const pith_scales *scales, size_t feature)
{
    return (double)scales->offset[feature] + scales->offset_remainder[feature];
}

static float scaled_fence(const pith_scales *scales, size_t feature, double fence)
{
    double scaled = (fence - precise_offset(scales, feature)) * scales->factor[feature];
    return (float)fmin(fmax(scaled, -FURTHEST / 2), FURTHEST / 2);
}

static void set_tails(pith_scales *scales, size_t feature, pith_fences tails)
{
    scales->tail_low[feature] = scaled_fence(scales, feature, tails.low);
    scales->tail_high[feature] = scaled_fence(scales, feature, tails.high);
}

bool pith_standardise(pith_scales *scales, const pith_data *data, size_t feature,
                      bool may_be_missing)
{
    const screening s = screen_column(data, feature);
    /* Sums are taken from the first value, so that a large offset costs no digits. */
    double count = 0, origin = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < data->rows; row++) {
        double value = cell_at(data, pith_stored_row(data, row), feature);
        if (!pith_within(s.fences, value))
            continue;
        origin = count++ > 0 ? origin : value;
        sum += value - origin;
        squares += (value - origin) * (value - origin);
    }
    const double shift = sum / fmax(count, 1), mean = origin + shift;
    const double deviation = sqrt(fmax(squares / fmax(count, 1) - shift * shift, 0));
    if (!(fabs(mean) <= FLT_MAX && isfinite(squares)))
        return false;
    const bool varies = deviation > fmax(ROUNDING * fabs(mean), FLT_MIN);
    const bool constant = !varies && count > 1;
    scales->offset[feature] = (float)mean;
    scales->offset_remainder[feature] = (float)(mean - scales->offset[feature]);
    scales->factor[feature] = varies ? (float)fmax(1 / deviation, FLT_MIN) : 1;
    scales->low[feature] = constant ? 0 : scaled_fence(scales, feature, s.fences.low);
    scales->high[feature] = constant ? 0 : scaled_fence(scales, feature, s.fences.high);
    set_tails(scales, feature, s.tails);
    scales->missing_code[feature] = may_be_missing ? s.missing_code : 0;
    scales->presence[feature] = (float)(count / (double)data->rows);
    return true;
}

void pith_follow_data(pith_scales *scales, const pith_data *data, size_t feature)
{
    if (pith_is_constant(scales, feature)) {
        /* The model has seen nothing but 0 there, so a new scale contradicts nothing it learned. */
        pith_standardise(scales, data, feature, false);
        return;
    }
    const screening s = screen_column(data, feature);
    float *const lows[] = {&scales->low[feature], &scales->tail_low[feature]};
    float *const highs[] = {&scales->high[feature], &scales->tail_high[feature]};
    const pith_fences found[] = {s.fences, s.tails};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        *lows[i] = fminf(*lows[i], scaled_fence(scales, feature, found[i].low));
        *highs[i] = fmaxf(*highs[i], scaled_fence(scales, feature, found[i].high));
    }
}

void pith_rescreen(pith_scales *scales, const pith_data *data, size_t feature, bool may_be_missing)
{
    const screening s = screen_column(data, feature);
    double count = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < data->rows; row++) {
        const double value = cell_at(data, pith_stored_row(data, row), feature);
        if (!pith_within(s.fences, value))
            continue;
        const double scaled = (value - precise_offset(scales, feature)) * scales->factor[feature];
        count++;
        sum += scaled;
        squares += scaled * scaled;
    }
    const double mean = sum / fmax(count, 1), mean_square = squares / fmax(count, 1);
    const double variance = mean_square - mean * mean;
    const bool shrunk = variance > ROUNDING * count * mean_square && sqrt(variance) < LEAST_KEPT;
    const bool other_units =
        count >= PITH_FEWEST_SCREENED && (sqrt(mean_square) > MOST_KEPT || shrunk);
    if (other_units && pith_standardise(scales, data, feature, may_be_missing))
        return;
    pith_follow_data(scales, data, feature);
    set_tails(scales, feature, s.tails);
    if (!may_be_missing || s.missing_code != 0)
        scales->missing_code[feature] = may_be_missing ? s.missing_code : 0;
    scales->presence[feature] = (float)(count / (double)data->rows);
}

/* A constant that went through a float on its way, in training or now, is still the same. */
static bool equals_constant(const pith_scales *scales, size_t feature, double value)
{
    const double constant = precise_offset(scales, feature);
    const float rounded = scales->offset[feature];
    return fabs(value - constant) <= 8 * ROUNDING * fabs(constant) || value == rounded ||
           (constant == rounded && constant != floor(constant) && (float)value == rounded);
}

void pith_scale_row(const pith_scales *scales, const pith_data *data, size_t stored_row,
                    float *values)
{
    const void *row = pith_row_address(data, stored_row);
    for (size_t j = 0; j < data->features; j++) {
        const double value = pith_value_at(row, data->type, j);
        double scaled = (value - precise_offset(scales, j)) * scales->factor[j];
        if (!(fabs(scaled) <= FURTHEST) && isfinite(value))
            scaled = copysign(FURTHEST, scaled);
        if (pith_is_constant(scales, j) && isfinite(value))
            scaled = equals_constant(scales, j, value) ? 0 : copysign(CHANGED_CONSTANT, scaled);
        if (pith_is_missing_code(data, value) ||
            (scales->missing_code[j] != 0 && (float)value == scales->missing_code[j]))
            scaled = NAN;
        values[j] = (float)scaled;
    }
}
