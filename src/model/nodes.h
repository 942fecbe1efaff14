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

typedef struct pith_layer {
    const char *name;
    const char *second_name; /* if not NULL, of the second half of the units */
    size_t width;
    pith_activation activation;
    bool is_output;      /* the likelihood reads it */
    bool store_gradient; /* another node adds to the weights' gradient */
} pith_layer;

/* `weights` may be NULL. */
pith_tensor pith_add_dense(pith_builder *b, const pith_layer *layer, pith_tensor input,
                           pith_matrix *weights);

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
