/* Describes a graph. The same description runs twice: first to measure, when every address is NULL,
 * then over the planned arena. So the queried size is exact, and a description never computes with
 * an address or tests one. */
#ifndef PITH_MODEL_BUILDER_H
#define PITH_MODEL_BUILDER_H

#include "model/graph.h"
#include "plan/planner.h"

/* Bounds that follow from PITH_MAX_LAYERS: two stacks, each of two kinds of layer. */
enum {
    PITH_MAX_NODES = 4 * PITH_MAX_LAYERS + 16,
    PITH_MAX_PARAMETERS = 2 * PITH_MAX_NODES,
    PITH_MAX_BUFFERS = 24 * PITH_MAX_NODES
};

/* When the node being described uses a buffer. */
enum { PITH_FORWARD = 1, PITH_BACKWARD = 2, PITH_ALL_FORWARD = 4 /* until the likelihood ends */ };

typedef struct pith_builder {
    const pith_config *config;
    const pith_options *options;
    const pith_kernels *kernels;
    unsigned threads;
    char *arena; /* NULL while measuring */

    pith_graph graph;
    pith_node *nodes[PITH_MAX_NODES];
    pith_matrix matrices[PITH_MAX_PARAMETERS];
    pith_parameter parameters[PITH_MAX_PARAMETERS];

    size_t buffer_count;
    pith_lifetime buffers[PITH_MAX_BUFFERS];
    char names[PITH_MAX_BUFFERS][64];
} pith_builder;

#define PITH_PERSISTENT UINT32_MAX /* the last stage of a buffer that is never reused */

/* A buffer is named "owner.part". This one starts as zeros and lives as long as the model. */
void *pith_keep(pith_builder *b, const char *owner, const char *part, size_t count, size_t size);

/* This one holds nothing outside `stages` of the node being described. NULL in a model for
 * inference, if only the backward pass uses it. */
void *pith_borrow(pith_builder *b, const char *owner, const char *part, size_t count, size_t size,
                  unsigned stages);

/* An odd number of cache lines, so that a column does not crowd into a few sets of the cache. */
size_t pith_row_stride(size_t width);

/* The most rows that a pass puts in `tensor`. */
size_t pith_capacity(const pith_builder *b, const pith_tensor *tensor);

/* Gives storage to the output of the node being described; `like` says what it is. With `in_place`,
 * the gradient overwrites the values. */
pith_tensor pith_new_tensor(pith_builder *b, const char *owner, pith_tensor like, bool in_place);

typedef struct pith_layer {
    const char *name;
    const char *second_name; /* if not NULL, of the second half of the units */
    size_t width;
    pith_activation activation;
    bool is_output;      /* the likelihood reads it */
    bool store_gradient; /* another node adds to the weights' gradient */
} pith_layer;

pith_tensor pith_layer_output(pith_builder *b, const pith_layer *layer, const pith_tensor *input);

/* The node being described reads the values in `stages`, and writes any gradient. */
void pith_use(pith_builder *b, const pith_tensor *tensor, unsigned stages);

/* A matrix of depth 1 is a plain vector. Unless `stored`, or the options ask for it, it
 * has no gradient buffer, and its node must apply Adam. */
pith_matrix pith_new_matrix(pith_builder *b, const char *owner, const char *part, size_t depth,
                            size_t width, bool stored);

/* Lists "owner.part" among the model's tensors. */
void pith_name_parameter(pith_builder *b, const char *owner, const char *part,
                         pith_parameter parameter);

/* Some columns of a matrix of depth 1, as a tensor of rank 1. */
pith_parameter pith_vector_parameter(pith_matrix matrix, span columns, size_t fan_in);

/* Copies the node's struct, of `size` bytes, into the arena. The next description begins. */
void pith_add_node(pith_builder *b, const char *owner, const pith_node *node, size_t size);

/* Brackets a description. */
void pith_begin_graph(pith_builder *b, char *arena);
void pith_end_graph(pith_builder *b);

#endif
