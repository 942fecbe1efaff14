/* Turns rows of the caller's data into what a model sees, and its outputs back. */
#ifndef PITH_MODEL_READER_H
#define PITH_MODEL_READER_H

#include "kernels/table.h"
#include "schema/codebook.h"

typedef struct pith_reader {
    const pith_kernels *kernels;
    const pith_scales *scales;
    const pith_codebook *codebook;
    pith_data data;
    pith_scaler scaler;
    float to_model_units; /* a factor before the scaler, for pixels on another full scale */
    float black, white;   /* the pixels' range before the scaler, where the model takes any value */
    float low, high;      /* what the model accepts, after scaling */
    bool clips;           /* finite values past those are brought back to them, not refused */
    bool allow_nan;
    bool hides_outliers; /* the rows are learned from, so gross outliers are replaced */
    bool plain_bytes;    /* bytes with a common factor, under which any of them passes */
} pith_reader;

/* Writes values[features], scaled. False if the model cannot take one of them. */
bool pith_read_row(const pith_reader *reader, size_t stored_row, float *values);

/* From the model's values[features] to out[features], in the units of the reader's data. */
void pith_unscale_row(const pith_reader *reader, const float *values, float *out, size_t features);

void pith_prefetch_row(const pith_data *data, size_t stored_row);

/* Names the first value that the model cannot take. `scratch` holds a row. */
pith_status pith_check_values(const pith_reader *reader, float *scratch, pith_error *error);

#endif
