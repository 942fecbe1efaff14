/* For likelihoods that are a sum over the features: goes over the decoder's output row by row. */
#ifndef PITH_LIKELIHOODS_ROW_LOSS_H
#define PITH_LIKELIHOODS_ROW_LOSS_H

#include "graph/builder.h"
#include "graph/share.h"

enum { PITH_OUTPUTS, PITH_TARGETS }; /* the node's inputs */

/* The loss of one row. Unless `costs` is NULL, each feature's cost is added to it. */
typedef float (*pith_cost_fn)(const pith_node *node, const pith_pass *pass, float *outputs,
                              const float *targets, float *costs);

/* Fills the context's row_loss. */
void pith_sum_row_losses(const pith_node *node, pith_pass *pass, size_t element_cost,
                         pith_cost_fn cost);

#endif
