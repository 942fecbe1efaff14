/* For likelihoods that are a sum over the features: goes over the decoder's output so that each
 * thread scores the half of the columns that it has just computed. */
#ifndef PITH_LIKELIHOODS_ROW_LOSS_H
#define PITH_LIKELIHOODS_ROW_LOSS_H

#include "graph/builder.h"
#include "graph/share.h"

enum { PITH_OUTPUTS, PITH_TARGETS }; /* the node's inputs */

typedef struct pith_loss_node {
    pith_node node;
    pith_panels panels;
    float *second_loss; /* [draws][rows] of the second half of the columns, if there is one */
} pith_loss_node;

/* For a node that starts with a pith_loss_node. */
void pith_prepare_loss(pith_node *node, pith_builder *b);

/* The loss of some columns of one row; the arrays start at the first of them. Unless `costs` is
 * NULL, each feature's cost is added to it. */
typedef float (*pith_cost_fn)(const pith_node *node, const pith_pass *pass, span columns,
                              float *outputs, const float *targets, float *costs);

/* Fills the context's row_loss. */
void pith_sum_row_losses(const pith_loss_node *loss, pith_pass *pass, size_t element_cost,
                         pith_cost_fn cost);

#endif
