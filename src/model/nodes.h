/* The kinds of node. Each is one file, which describes itself through the builder. */
#ifndef PITH_MODEL_NODES_H
#define PITH_MODEL_NODES_H

#include "model/builder.h"

/* Gathers the picked rows and their labels. */
pith_tensor pith_add_source(pith_builder *b);

/* The encoder's view of the target: missing cells as 0 and, in training, denoising's corruption. */
pith_tensor pith_add_corruption(pith_builder *b, pith_tensor target);

/* Appends the one-hot label. */
pith_tensor pith_add_condition(pith_builder *b, const char *name, pith_tensor input);

/* `weights` may be NULL. */
pith_tensor pith_add_dense(pith_builder *b, const pith_layer *layer, pith_tensor input,
                           pith_matrix *weights);

/* Halves the image `fine` or, if `transposed`, makes it from one of half its size. The layer's
 * width is that of the whole output image. */
pith_tensor pith_add_convolution(pith_builder *b, const pith_layer *layer, pith_tensor input,
                                 pith_shape fine, bool transposed);

/* The contractive and sparsity penalties on `hidden`, which `weights` made. Sparsity alone reads
 * no weights. */
void pith_add_penalty(pith_builder *b, pith_tensor hidden, pith_matrix weights);

/* Draws codes from `posterior`, whose rows are means followed by log-variances. */
pith_tensor pith_add_latent(pith_builder *b, pith_tensor posterior);

void pith_add_bernoulli(pith_builder *b);
void pith_add_continuous(pith_builder *b);

/* Describes the whole model that b->config asks for. */
void pith_assemble(pith_builder *b);

#endif
