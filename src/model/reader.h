/* Turns rows of the caller's data into what a model sees. */
#ifndef PITH_MODEL_READER_H
#define PITH_MODEL_READER_H

#include "kernels/table.h"
#include "pith/pith.h"

typedef struct pith_reader {
    const pith_kernels *kernels;
    pith_data data;
    pith_scaler scaler;
    float low, high; /* what the model accepts, after scaling */
    bool allow_nan;
    bool plain_bytes; /* bytes with a common factor, under which any of them passes */
} pith_reader;

static inline size_t pith_stored_row(const pith_data *data, size_t row)
{
    return data->select ? data->select[row] : row;
}

/* The largest value of an integer type; 0 for floats. */
double pith_type_maximum(pith_type type);

/* Writes values[features], scaled. False if the model cannot take one of them. */
bool pith_read_row(const pith_reader *reader, size_t stored_row, float *values);

void pith_prefetch_row(const pith_data *data, size_t stored_row);

/* Names the first value that the model cannot take. `scratch` holds a row. */
pith_status pith_check_values(const pith_reader *reader, float *scratch, pith_error *error);

#endif
