/* A model's objective and gradient, row by row in double precision, with nothing clever. */
#ifndef PITH_TESTS_CORE_ORACLE_H
#define PITH_TESTS_CORE_ORACLE_H

#include "support.h"

#define ORACLE_MAX_WIDTH 1536
#define ORACLE_MAX_HIDDEN 3 /* convolutions included */
#define ORACLE_MAX_SAMPLES 8

typedef struct oracle_result {
    pith_losses losses;
    float *gradients; /* as gradients_of */
    float *means;     /* [rows][latent] */
    float *outputs;   /* [rows][features]: the decoder's means for the last draw */
    double margin;    /* how close anything came to a kink, where rounding decides the gradient */
} oracle_result;

/* `model` gives only the settings and the tensors' order. `batch` holds scaled floats, in order. */
oracle_result oracle_step(const pith_model *model, const float *weights, const pith_data *batch,
                          const float *noise);

#endif
