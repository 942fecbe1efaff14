#include "schema/screen.h"

#include "base/sizes.h"

#include <float.h>
#include <math.h>

#define TAIL_SHARE 0.05 /* of the values, at each end */
#define FAR_STATE_RULE ((pith_outlier_rule){0.45, PITH_CELL_RULE.least_gap})

double pith_finite_cell(const pith_data *data, size_t stored_row, size_t feature)
{
    double value = pith_value_at(pith_row_address(data, stored_row), data->type, feature);
    return isfinite(value) &&
                   (!pith_is_missing_code(data, value) || pith_is_category(data, feature))
               ? value
               : NAN;
}

/* Values that look like codes are kept apart and do not set the fences. So however many they are,
 * they fall outside, unless the other values reach them. */
typedef struct column_sample {
    size_t count, codes;
    double usual_code;
    double values[PITH_OUTLIER_SAMPLE]; /* [count], ascending */
} column_sample;

static void draw_sample(const pith_data *data, size_t feature, column_sample *sample)
{
    const size_t rows = min_size(data->rows, PITH_OUTLIER_SAMPLE);
    size_t lead = 0;
    sample->count = sample->codes = 0;
    sample->usual_code = 0;
    for (size_t i = 0; i < rows; i++) {
        double value = pith_finite_cell(data, pith_sampled_row(data, rows, i), feature);
        if (pith_looks_like_code(value)) { /* a majority vote finds the usual code */
            sample->usual_code = lead ? sample->usual_code : value;
            lead = value == sample->usual_code ? lead + 1 : lead - 1;
            sample->codes++;
        } else if (!isnan(value)) {
            sample->values[sample->count++] = value;
        }
    }
    pith_sort(sample->values, sample->count);
}

double pith_usual_distance(const pith_data *data, size_t feature, double *median)
{
    column_sample sample;
    draw_sample(data, feature, &sample);
    *median = sample.count ? sample.values[sample.count / 2] : 0;
    size_t others = 0;
    for (size_t i = 0; i < sample.count; i++) {
        if (sample.values[i] != *median)
            sample.values[others++] = fabs(sample.values[i] - *median);
    }
    pith_sort(sample.values, others);
    return others ? sample.values[others / 2] : 0;
}

/* A column of few levels has no tails, however rare one of them is. */
static pith_fences find_tails(const column_sample *sample)
{
    size_t levels = 1;
    for (size_t i = 1; i < sample->count; i++)
        levels += sample->values[i] != sample->values[i - 1];
    if (levels <= PITH_FEW_LEVELS)
        return (pith_fences){-INFINITY, INFINITY};
    const size_t tail = (size_t)(TAIL_SHARE * (double)sample->count);
    return (pith_fences){sample->values[tail], sample->values[sample->count - 1 - tail]};
}

static bool more_than_strays(size_t some, size_t all)
{
    return (double)some > ceil(PITH_OUTLIER_SHARE * (double)all);
}

pith_screening pith_screen_column(const pith_data *data, size_t feature)
{
    const pith_fences none = {-INFINITY, INFINITY};
    if (pith_is_category(data, feature))
        return (pith_screening){.fences = none, .tails = none, .main_state = none};
    column_sample sample;
    draw_sample(data, feature, &sample);
    const size_t count = sample.count;
    const bool frequent_code = more_than_strays(sample.codes, count + sample.codes);
    pith_screening s = {.tails = find_tails(&sample)};
    if (count && sample.values[0] == sample.values[count - 1] && sample.codes && !frequent_code) {
        s.fences = s.main_state = (pith_fences){sample.values[0], sample.values[0]};
        return s;
    }
    size_t outside;
    s.fences = s.main_state = pith_find_fences(sample.values, count, FAR_STATE_RULE, &outside);
    s.has_far_state = more_than_strays(outside, count);
    if (s.has_far_state) {
        draw_sample(data, feature, &sample);
        s.fences = pith_find_fences(sample.values, count, PITH_CELL_RULE, NULL);
    }
    if (frequent_code && !pith_within(s.fences, sample.usual_code) &&
        fabs(sample.usual_code) <= FLT_MAX)
        s.missing_code = (float)sample.usual_code;
    return s;
}
