/* A softmax for each column of categories, beside the likelihood of the numbers. */
#ifndef PITH_LIKELIHOODS_CATEGORICAL_H
#define PITH_LIKELIHOODS_CATEGORICAL_H

#include "graph/draft.h"
#include "graph/pass.h"

/* Follows the likelihood's own operations, and adds to what they leave. */
void pith_add_categorical_loss(pith_draft *d, pith_id logits, pith_id targets);

/* Writes shares[count], and returns the logarithm of the sum that they were divided by. */
float pith_softmax(const pith_kernels *kernels, const float *logits, size_t count, float *shares);

/* The place of the first of the largest. */
size_t pith_largest(const float *values, size_t count);

/* After the decoder: sets each category of values[features] to the likeliest of one row. */
void pith_choose_categories(const pith_pass *pass, size_t row, float *values);

#endif
