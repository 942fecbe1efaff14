/* A kind of operation, and a node: one operation bound to the buffers of one context. */
#ifndef PITH_GRAPH_NODE_H
#define PITH_GRAPH_NODE_H

#include "graph/lower.h"

/* A value's buffers, each [rows][stride]. With several draws, draw d of row r is row
 * d * rows + r. */
typedef struct pith_view {
    float *values;
    /* NULL if none is needed. Whoever writes it also clears it from `width` to the end of that
     * vector, since products read whole vectors. */
    float *gradient;
    size_t width, stride;
    bool per_draw;
} pith_view;

static inline float *pith_values_at(const pith_view *view, size_t row)
{
    return view->values + row * view->stride;
}

static inline float *pith_gradient_at(const pith_view *view, size_t row)
{
    return view->gradient + row * view->stride;
}

/* The first member of each kind's own struct. */
typedef struct pith_node {
    const struct pith_op_kind *kind;
    pith_id id; /* of its operation */
    pith_lowered_op lowered;
    pith_update updates[PITH_MAX_OP_PARAMETERS];
    pith_view in[PITH_MAX_INPUTS], out;
    /* For PITH_FLOW_ACCUMULATE: the input's true gradient. The node writes to a buffer of its own,
     * in[i].gradient, which is then added to this. */
    float *totals[PITH_MAX_INPUTS];
} pith_node;

struct pith_builder;
struct pith_pass;

typedef struct pith_op_kind {
    const char *name;
    size_t node_bytes; /* of its own struct; 0 if it needs only a pith_node */

    /* Or NULL. Fills in the rest of its struct, which starts as zeros: see builder.h. */
    void (*prepare)(pith_node *node, struct pith_builder *builder);
    /* Writes out.values, or adds to the pass's losses. */
    void (*forward)(pith_node *node, struct pith_pass *pass);
    /* Reads out.gradient. Overwrites each in[i].gradient that is not NULL, and adds to the gradient
     * of each parameter that is not frozen. NULL if no gradient can reach the operation. */
    void (*backward)(pith_node *node, struct pith_pass *pass);

    /* Of the graph's `sweeper`: see autoregressive/autoregressive.h. */
    void (*sweep)(pith_node *node, struct pith_pass *pass);

    /* Which values the backward pass needs. The memory of the others is reused sooner. */
    bool backward_reads_inputs, backward_reads_output;

    /* What lowering may ask of it. A plain kind leaves all of these false. */
    bool fuses_activation; /* it applies lowered.activation to its output */
    bool fuses_derivative; /* it multiplies its inputs' gradients by lowered.derivatives */
    bool fuses_gradient;   /* in[0].gradient may be in[0].values */
    bool fuses_adam;       /* it applies pass->adam to parameters with PITH_UPDATE_FUSED */

    bool is_activation; /* it is this function, and can work in place: */
    pith_activation activation;
} pith_op_kind;

#endif
