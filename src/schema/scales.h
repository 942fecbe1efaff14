/* How a model maps the data's units to its own, which it learns from its first training rows. */
#ifndef PITH_SCHEMA_SCALES_H
#define PITH_SCHEMA_SCALES_H

#include "schema/data.h"
#include "schema/pixels.h"

/* Every array is [features]. The model sees (value - offset) * factor. */
typedef struct pith_scales {
    float *offset, *factor;
    pith_pixel_range pixels; /* under PITH_SCALE_IMAGE */

    /* Whether pith_standardise has set the arrays below, which only PITH_SCALE_STANDARD has. */
    bool robust;
    float *offset_remainder;     /* offset + this is the offset in double precision */
    float *low, *high;           /* scaled values past these are outliers; both 0 for a constant */
    float *tail_low, *tail_high; /* and past these they lie in the column's tails */
    float *missing_code;         /* a value that stood for "no reading" in training; 0 for none */
    float *knee;     /* unless 0, scaled values past this grow only with their logarithm */
    float *presence; /* the share of training rows that had a value */
} pith_scales;

/* The arrays above, for making room for them and for saving them. */
typedef struct pith_scale_array {
    const char *name;
    float **values;
} pith_scale_array;

static inline size_t pith_scale_array_count(bool robust) { return robust ? 10 : 2; }
pith_scale_array pith_scale_array_at(pith_scales *scales, size_t index);

static inline bool pith_is_constant(const pith_scales *scales, size_t feature)
{
    return scales->robust && scales->low[feature] == scales->high[feature];
}

static inline bool pith_is_outlier(const pith_scales *scales, size_t feature, float scaled)
{
    return scaled < scales->low[feature] || scaled > scales->high[feature];
}

/* To the scales of a new model, which change nothing. */
void pith_reset_scales(pith_scales *scales, size_t features);

/* Gives each feature mean 0 and variance 1, over its finite values that are neither gross outliers
 * nor in a far state. With `may_be_missing`, a frequent code for "no reading" becomes a missing
 * cell. Returns the first feature whose values are too large for a float, else their number. */
size_t pith_standardise(pith_scales *scales, const pith_data *data, bool may_be_missing);

/* Gives a standardised feature a scale that is logarithmic away from its median, and no tails. */
void pith_scale_as_amount(pith_scales *scales, const pith_data *data, size_t feature);

/* Lets one feature's fences, or its constant, give way to later training data that has moved. */
void pith_follow_data(pith_scales *scales, const pith_data *data, size_t feature);

/* For a new run on other data: the feature keeps its scale and widens its fences, and its tails,
 * missing code and presence become this data's. If its values are too far off or too close together
 * for the model to follow, it is standardised anew. */
void pith_rescreen(pith_scales *scales, const pith_data *data, size_t feature, bool may_be_missing);

/* Writes values[features] from a stored row, with robust scales. Missing cells become NaN and
 * infinities stay; every other result is finite. */
void pith_scale_row(const pith_scales *scales, const pith_data *data, size_t stored_row,
                    float *values);

/* The inverse, for one value and in double precision. */
double pith_unscale_cell(const pith_scales *scales, size_t feature, float value);

/* Given out[features] = values / factor + offset, corrects the features for which that is not the
 * inverse of pith_scale_row. */
void pith_unscale_special(const pith_scales *scales, const float *values, float *out,
                          size_t features);

/* What a row of scaled values[features] costs, in nats, for lying in its columns' tails: less than
 * `most` for each feature. Unless NULL, costs[features] gains each cell's part of that. */
double pith_tail_cost(const pith_scales *scales, const float *values, size_t features, double most,
                      float *costs);

#endif
