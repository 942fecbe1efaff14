/* The layers, one to a file. Each function appends an operation to a draft, and returns its
 * output. */
#ifndef PITH_LAYERS_LAYERS_H
#define PITH_LAYERS_LAYERS_H

#include "graph/draft.h"

/* A fully connected layer. */
pith_id pith_add_dense(pith_draft *d, const char *name, pith_id input, size_t width);

/* Several of them on one input, as one product. The output holds `width` units for each name. */
pith_id pith_add_dense_heads(pith_draft *d, const char *const *names, size_t count, pith_id input,
                             size_t width);

/* One whose weights are zero wherever `mask` is false for their input and unit. */
pith_id pith_add_masked_dense(pith_draft *d, const char *name, pith_id input, size_t width,
                              pith_mask_fn mask);

/* Masks that keep an order among so many `values` let hidden unit number `unit`, of `units`, depend
 * on this many of the first values. */
static inline size_t pith_sight(size_t unit, size_t units, size_t values)
{
    return (size_t)((uint64_t)unit * values / units);
}

/* Halves an image. */
pith_id pith_add_convolution(pith_draft *d, const char *name, pith_id input, uint32_t channels);

/* Makes `image` from one of half its size. */
pith_id pith_add_transposed_convolution(pith_draft *d, const char *name, pith_id input,
                                        pith_shape image);

/* Where these three layers keep their parameters among their operation's. */
enum { PITH_WEIGHT, PITH_BIAS };

pith_id pith_add_activation(pith_draft *d, pith_id input, pith_activation activation);

/* Each has a weight and a bias, in the same places, for each unit or each channel of an image. */
pith_id pith_add_batch_norm(pith_draft *d, const char *name, pith_id input);
pith_id pith_add_layer_norm(pith_draft *d, const char *name, pith_id input);

/* Zeroes the share `dropout` of the values in training. */
pith_id pith_add_dropout(pith_draft *d, const char *name, pith_id input);

/* Of two values with the same width and rows. */
pith_id pith_add_sum(pith_draft *d, const char *name, pith_id first, pith_id second);

/* Each row of `first`, followed by that of `second`. */
pith_id pith_add_concatenation(pith_draft *d, const char *name, pith_id first, pith_id second);

/* The last `width` columns of a value that has one row for all draws, once for each draw. */
pith_id pith_add_repetition(pith_draft *d, const char *name, pith_id input, size_t width);

/* Each row's label, one-hot. */
pith_id pith_add_labels(pith_draft *d, const char *name, bool per_draw);

/* The target with NaN for its categories; and those alone, one-hot. */
pith_id pith_add_numbers(pith_draft *d, pith_id target);
pith_id pith_add_categories(pith_draft *d, pith_id target);

/* The encoder's view of the target: missing cells as 0 and, in training, denoising's corruption. */
pith_id pith_add_corruption(pith_draft *d, pith_id target);

/* An autoregressive decoder's view of the target: missing cells as 0. */
pith_id pith_add_preceding(pith_draft *d, pith_id target);

/* The contractive and sparsity penalties on a hidden layer, given its output before the
 * activation. */
void pith_add_penalty(pith_draft *d, pith_id preactivation);

#endif
