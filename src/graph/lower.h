/* Lowering: from a graph and a goal to what each operation has to do. The result is plain data
 * too. */
#ifndef PITH_GRAPH_LOWER_H
#define PITH_GRAPH_LOWER_H

#include "graph/graph.h"

/* All false is inference. */
typedef struct pith_goal {
    bool train;           /* gradients by the parameters that are not frozen */
    bool code_gradient;   /* the gradient by the code, which is kept after the backward pass */
    bool store_gradients; /* every parameter's, for whatever reads them all before the update */
    bool no_fusion;
} pith_goal;

/* How a step changes a parameter. */
typedef enum pith_update {
    PITH_UPDATE_FROZEN, /* no gradient is computed */
    PITH_UPDATE_FUSED,  /* its operation applies Adam to each piece of gradient as it is made */
    PITH_UPDATE_STORED, /* its operations add to a gradient buffer, and Adam runs afterwards */
    PITH_UPDATE_MASKED  /* the same, with the gradient cleared outside the parameter's mask */
} pith_update;

/* What an operation does for the gradient of one input. */
typedef enum pith_flow {
    PITH_FLOW_NONE,
    PITH_FLOW_WRITE,     /* it is the first reader that the backward pass meets */
    PITH_FLOW_ACCUMULATE /* a later one */
} pith_flow;

typedef struct pith_lowered_op {
    /* The operation that does this one's work: itself, another that it is fused into, or PITH_NONE
     * if the work is not needed. */
    pith_id forward_in, backward_in;
    pith_flow flows[PITH_MAX_INPUTS];
    pith_activation activation;                   /* fused into it: applied to its output */
    pith_activation derivatives[PITH_MAX_INPUTS]; /* fused into it: times each input's gradient */
} pith_lowered_op;

typedef struct pith_lowered_value {
    pith_id storage;        /* the value whose buffers it uses: itself, or an earlier one */
    bool needs_gradient;    /* something that the goal differentiates by leads to it */
    bool sparse_gradient;   /* a ReLU reads it, so its gradient often has zeros */
    bool gradient_in_place; /* the gradient overwrites the values */
    uint32_t writers;       /* readers that contribute to its gradient */
    pith_id first_writer;   /* the operation among them with PITH_FLOW_WRITE */
} pith_lowered_value;

/* Indexed like the graph's arrays. */
typedef struct pith_lowering {
    pith_goal goal;
    pith_lowered_op ops[PITH_MAX_OPS];
    pith_lowered_value values[PITH_MAX_OPS];
    pith_update updates[PITH_MAX_PARAMETERS];
} pith_lowering;

void pith_lower(const pith_graph *graph, pith_goal goal, pith_lowering *lowering);

#endif
