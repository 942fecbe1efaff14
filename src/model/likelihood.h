#ifndef PITH_MODEL_LIKELIHOOD_H
#define PITH_MODEL_LIKELIHOOD_H

#include "model/graph.h"

/* The loss of some columns of one row; the arrays start at the first of them. Unless `costs` is
 * NULL, each feature's cost is added to it. */
typedef float (*pith_cost_fn)(void *context, const pith_pass *pass, span columns, float *outputs,
                              const float *targets, float *costs);

/* Fills the graph's row_loss. */
void pith_score_output(pith_pass *pass, size_t element_cost, pith_cost_fn cost, void *context);

#endif
