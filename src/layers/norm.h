/* What batch and layer normalisation share. Both standardise their input, then apply a weight and a
 * bias for each channel. A dense layer's units are the channels of a single pixel. */
#ifndef PITH_LAYERS_NORM_H
#define PITH_LAYERS_NORM_H

#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#define PITH_NORM_EPSILON 1e-5F /* added to the variance */

/* The first member of each kind's struct. */
typedef struct pith_norm_node {
    pith_node node;
    pith_norm norm; /* without the statistics, which each kind finds in its own way */
    pith_matrix weight, bias;
    /* Two sums over the rows, each [channels]; see pith_sum_norm_rows. */
    float *sums, *products;
    size_t group_floats; /* between one group's sums and the next's */
} pith_norm_node;

/* Appends the operation, with its weight and bias. */
pith_id pith_add_norm(pith_draft *d, const pith_op_kind *kind, const char *name, pith_id input);

/* Gives the last operation another vector of one value for each channel. */
pith_id pith_add_norm_vector(pith_draft *d, const char *part, float start);

/* `stages` are those in which the node calls pith_sum_norm_rows. */
void pith_prepare_norm(pith_norm_node *self, pith_builder *b, unsigned stages);

/* Writes one row of the output, or of the input's gradient, given that row's statistics. */
void pith_norm_forward_row(const pith_norm_node *self, const pith_pass *pass, const pith_norm *norm,
                           size_t row);
void pith_norm_backward_row(const pith_norm_node *self, const pith_pass *pass,
                            const pith_norm *norm, const float *offset, const float *slope,
                            size_t row);

typedef void (*pith_norm_row_fn)(const pith_norm_node *self, const pith_pass *pass, size_t row,
                                 float *sums, float *products);

/* Has `add_row` add each row's part to two arrays, and leaves the totals in self->sums and
 * self->products. The order of the additions does not depend on the threads. */
void pith_sum_norm_rows(pith_norm_node *self, pith_pass *pass, pith_norm_row_fn add_row);

/* Adds those totals to the gradients of the bias and the weight, unless they are frozen. */
void pith_add_norm_gradients(const pith_norm_node *self, const pith_pass *pass);

#endif
