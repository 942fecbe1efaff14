/* Standardising a table's columns, in double precision and without trusting every cell. */
#include "schema/scales.h"

#include "base/sizes.h"
#include "schema/screen.h"

#include <float.h>
#include <math.h>

#define CHANGED_CONSTANT 10 /* what a model sees when a constant column changes, by any amount */
#define FURTHEST 1e6        /* scaled values stop here, so that their squares stay finite */
#define RARE_CHANGE 0.005   /* of the rows */
#define KNEE 4              /* deviations, past which a squeezed column is logarithmic */
#define AMOUNT_KNEE 1  /* the same for an amount, in twice its usual distance from the median */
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
        {"knee", &scales->knee},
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

static double precise_offset(const pith_scales *scales, size_t feature)
{
    return (double)scales->offset[feature] + scales->offset_remainder[feature];
}

static double linear_map(const pith_scales *scales, size_t feature, double value)
{
    return (value - precise_offset(scales, feature)) * scales->factor[feature];
}

/* Without the rules for constants and codes. */
static double scale_value(const pith_scales *scales, size_t feature, double value)
{
    const double scaled = linear_map(scales, feature, value);
    const double knee = scales->knee[feature];
    return knee > 0 && fabs(scaled) > knee ? copysign(knee * (1 + log(fabs(scaled) / knee)), scaled)
                                           : scaled;
}

static float scaled_fence(const pith_scales *scales, size_t feature, double fence)
{
    return (float)fmin(fmax(scale_value(scales, feature, fence), -FURTHEST / 2), FURTHEST / 2);
}

typedef struct summary {
    double present;                /* values within the fences */
    double count, mean, deviation; /* of those in the main state */
    bool all_but_one_equal;
} summary;

static summary summarise(const pith_data *data, size_t feature, const pith_screening *s)
{
    /* Sums are taken from the first value, so that a large offset costs no digits. */
    double present = 0, count = 0, origin = 0, sum = 0, squares = 0;
    double previous = 0, changes = 0, unlike_first = 0;
    for (size_t row = 0; row < data->rows; row++) {
        const double value = pith_finite_cell(data, pith_stored_row(data, row), feature);
        present += pith_within(s->fences, value);
        if (!pith_within(s->main_state, value))
            continue;
        origin = count++ > 0 ? origin : value;
        changes += count > 1 && value != previous;
        unlike_first += value != origin;
        previous = value;
        sum += value - origin;
        squares += (value - origin) * (value - origin);
    }
    if (pith_is_category(data, feature)) /* whose numbers stay as they are */
        return (summary){present, count, 0, 1, false};
    const double shift = sum / fmax(count, 1), variance = squares / fmax(count, 1) - shift * shift;
    const bool single = unlike_first == 1 || (unlike_first == count - 1 && changes == 1);
    return (summary){present, count, origin + shift, variance < 0 ? 0 : sqrt(variance),
                     count >= PITH_FEWEST_SCREENED && single};
}

static bool varies(summary m) { return m.deviation > fmax(ROUNDING * fabs(m.mean), FLT_MIN); }

static void set_tails(pith_scales *scales, size_t feature, pith_fences tails)
{
    scales->tail_low[feature] = scaled_fence(scales, feature, tails.low);
    scales->tail_high[feature] = scaled_fence(scales, feature, tails.high);
}

/* Unless NULL, *found gets the summary. False if the values are too large for a float. */
static bool standardise(pith_scales *scales, const pith_data *data, size_t feature,
                        bool may_be_missing, summary *found)
{
    const pith_screening s = pith_screen_column(data, feature);
    const summary m = summarise(data, feature, &s);
    if (found)
        *found = m;
    if (!(fabs(m.mean) <= FLT_MAX && isfinite(m.deviation)))
        return false;
    const bool constant = !varies(m) && m.count > 1;
    scales->offset[feature] = (float)m.mean;
    scales->offset_remainder[feature] = (float)(m.mean - scales->offset[feature]);
    scales->factor[feature] = varies(m) ? (float)fmax(1 / m.deviation, FLT_MIN) : 1;
    scales->knee[feature] = s.has_far_state ? KNEE : 0;
    scales->low[feature] = constant ? 0 : scaled_fence(scales, feature, s.fences.low);
    scales->high[feature] = constant ? 0 : scaled_fence(scales, feature, s.fences.high);
    set_tails(scales, feature, s.tails);
    scales->missing_code[feature] = may_be_missing ? s.missing_code : 0;
    scales->presence[feature] = (float)(m.present / (double)data->rows);
    return true;
}

size_t pith_standardise(pith_scales *scales, const pith_data *data, bool may_be_missing)
{
    double singles = 0, changes = 0;
    for (size_t j = 0; j < data->features; j++) {
        summary m;
        if (!standardise(scales, data, j, may_be_missing, &m))
            return j;
        if (m.all_but_one_equal && varies(m)) {
            singles++;
            changes += m.deviation * sqrt(m.count);
        }
    }
    /* Fresh rows change a constant column about as often as a training row was the only one to
     * change a column (Good and Turing's estimate). In a sparse table that is no rare event, so its
     * constant columns are scaled like any other, by the size of those changes. */
    const double window = data->schema ? data->schema->window : 1;
    const bool sparse = singles / window > fmax(RARE_CHANGE * (double)data->rows, 1);
    for (size_t j = 0; sparse && j < data->features; j++) {
        if (pith_is_constant(scales, j)) {
            scales->factor[j] = (float)fmax(singles / changes, FLT_MIN);
            scales->low[j] = scaled_fence(scales, j, -INFINITY);
            scales->high[j] = scaled_fence(scales, j, INFINITY);
        }
    }
    return data->features;
}

void pith_scale_as_amount(pith_scales *scales, const pith_data *data, size_t feature)
{
    double median;
    const double distance = 2 * pith_usual_distance(data, feature, &median);
    if (!(distance > FLT_MIN && distance < 1 / FLT_MIN && fabs(median) <= FLT_MAX))
        return;
    const pith_screening s = pith_screen_column(data, feature);
    scales->offset[feature] = (float)median;
    scales->offset_remainder[feature] = (float)(median - scales->offset[feature]);
    scales->factor[feature] = (float)(1 / distance);
    scales->knee[feature] = AMOUNT_KNEE;
    scales->low[feature] = scaled_fence(scales, feature, s.fences.low);
    scales->high[feature] = scaled_fence(scales, feature, s.fences.high);
    set_tails(scales, feature, (pith_fences){-INFINITY, INFINITY});
}

void pith_follow_data(pith_scales *scales, const pith_data *data, size_t feature)
{
    if (pith_is_constant(scales, feature)) {
        /* The model has seen nothing but 0 there, so a new scale contradicts nothing it learned. */
        standardise(scales, data, feature, false, NULL);
        return;
    }
    const pith_screening s = pith_screen_column(data, feature);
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
    if (scales->knee[feature] == AMOUNT_KNEE) { /* whose logarithm follows any size */
        pith_follow_data(scales, data, feature);
        return;
    }
    const pith_screening s = pith_screen_column(data, feature);
    const summary m = summarise(data, feature, &s);
    const double deviation = m.deviation * scales->factor[feature];
    const double distance = linear_map(scales, feature, m.mean);
    const bool other_units =
        m.count >= PITH_FEWEST_SCREENED &&
        (hypot(distance, deviation) > MOST_KEPT || (varies(m) && deviation < LEAST_KEPT));
    if (other_units && standardise(scales, data, feature, may_be_missing, NULL))
        return;
    pith_follow_data(scales, data, feature);
    set_tails(scales, feature, s.tails);
    if (!may_be_missing || s.missing_code != 0)
        scales->missing_code[feature] = may_be_missing ? s.missing_code : 0;
    scales->presence[feature] = (float)(m.present / (double)data->rows);
}

/* A constant that went through a float on its way, in training or now, is still the same. */
static bool equals_constant(const pith_scales *scales, size_t feature, double value)
{
    const double constant = precise_offset(scales, feature);
    const float rounded = scales->offset[feature];
    return fabs(value - constant) <= 8 * ROUNDING * fabs(constant) || value == rounded ||
           (constant == rounded && constant != floor(constant) && (float)value == rounded);
}

static float scale_cell(const pith_scales *scales, const pith_data *data, size_t feature,
                        double value)
{
    const float code = scales->missing_code[feature];
    if ((pith_is_missing_code(data, value) && !pith_is_category(data, feature)) ||
        (code != 0 && (float)value == code))
        return NAN;
    if (!isfinite(value))
        return (float)value;
    const double scaled = scale_value(scales, feature, value);
    if (pith_is_constant(scales, feature))
        return equals_constant(scales, feature, value) ? 0
                                                       : (float)copysign(CHANGED_CONSTANT, scaled);
    return (float)(fabs(scaled) <= FURTHEST ? scaled : copysign(FURTHEST, scaled));
}

/* Whether the linear map that gave `scaled` may not be all. Without branches, for a vector loop. */
static unsigned is_special(const pith_scales *s, size_t feature, float scaled)
{
    return (unsigned)!(fabsf(scaled) < KNEE) | (s->low[feature] == s->high[feature]) |
           (s->missing_code[feature] != 0) | (s->knee[feature] == AMOUNT_KNEE);
}

void pith_scale_row(const pith_scales *scales, const pith_data *data, size_t stored_row,
                    float *values)
{
    /* Most cells need only the linear map, which these loops do a vector at a time. */
    const void *row = pith_row_address(data, stored_row);
    const pith_scales s = *scales;
    const size_t features = data->features;
    if (data->type == PITH_F64) {
        for (size_t j = 0; j < features; j++)
            values[j] = (float)linear_map(&s, j, ((const double *)row)[j]);
    } else {
        pith_to_floats(row, data->type, values, features);
        for (size_t j = 0; j < features; j++)
            values[j] = (float)linear_map(&s, j, values[j]);
    }
    const bool has_codes = data->schema && data->schema->missing_number_count;
    unsigned special = has_codes;
    for (size_t j = 0; j < features; j++)
        special |= is_special(&s, j, values[j]);
    for (size_t j = 0; special && j < features; j++)
        if (has_codes || is_special(&s, j, values[j]))
            values[j] = scale_cell(scales, data, j, pith_value_at(row, data->type, j));
}

double pith_unscale_cell(const pith_scales *scales, size_t feature, float value)
{
    const double knee = scales->knee[feature], size = fabsf(value);
    if (pith_is_constant(scales, feature))
        return precise_offset(scales, feature);
    const double linear =
        knee > 0 && size > knee ? copysign(knee * exp(size / knee - 1), value) : value;
    return precise_offset(scales, feature) + linear / scales->factor[feature];
}

void pith_unscale_special(const pith_scales *scales, const float *values, float *out,
                          size_t features)
{
    for (size_t j = 0; j < features; j++) {
        if (pith_is_constant(scales, j) ||
            (scales->knee[j] > 0 && fabsf(values[j]) > scales->knee[j]))
            out[j] = (float)pith_unscale_cell(scales, j, values[j]);
    }
}
