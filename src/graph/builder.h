/* Lays out an arena. The same code runs twice: first to measure, when every address is NULL, then
 * over the planned arena. So the queried size is exact, and that code must never compute with an
 * address or test one. */
#ifndef PITH_GRAPH_BUILDER_H
#define PITH_GRAPH_BUILDER_H

#include "graph/pass.h"
#include "plan/planner.h"

enum {
    PITH_MAX_BUFFERS = 6 * PITH_MAX_OPS,
    PITH_MAX_NODE_BYTES = 2048 /* of a kind's own struct */
};

/* When a node uses a buffer. */
enum {
    PITH_FORWARD = 1,
    PITH_BACKWARD = 2,
    PITH_ALL_DRAWS = 4 /* with PITH_FORWARD, in the latent's first node: while it draws again */
};

#define PITH_PERSISTENT UINT32_MAX /* the last stage of a buffer that is never reused */

/* Of n operations, number i runs forward at stage i and backward at stage 2 * n - 1 - i. */
typedef struct pith_builder {
    const pith_config *config;
    const pith_graph *graph;
    const pith_lowering *lowering;
    const pith_kernels *kernels;
    unsigned threads;
    pith_matrix matrices[PITH_MAX_PARAMETERS]; /* the parameters' arrays, for nodes to copy */

    char *arena;          /* NULL while measuring */
    pith_context context; /* being laid out */
    pith_id op;           /* being prepared */

    /* With `apart`, kept buffers are not planned: they follow each other from `start`. */
    struct {
        bool apart;
        char *start; /* NULL while measuring */
        size_t bytes;
    } kept;

    /* As in a draft, a full array sets `overflowed`. */
    bool overflowed;
    size_t buffer_count;
    pith_lifetime buffers[PITH_MAX_BUFFERS];
    struct {
        const char *owner, *part;
    } names[PITH_MAX_BUFFERS];

    struct pith_storage {
        pith_view view;
        size_t values, gradient; /* indices of buffers */
    } storage[PITH_MAX_OPS];     /* by value */
} pith_builder;

void pith_begin_layout(pith_builder *b, char *arena);

/* A buffer that starts as zeros and lives as long as the arena. It is listed as "owner.part", or as
 * "owner" if `part` is NULL. Both
 * strings must outlive the builder. */
void *pith_keep(pith_builder *b, const char *owner, const char *part, size_t count, size_t size);

/* The same, starting as a copy of `items`. */
void *pith_keep_copy(pith_builder *b, const char *owner, const char *part, const void *items,
                     size_t count, size_t size);

/* A buffer that no stage uses yet. Returns its address, and its index in *buffer. */
void *pith_add_buffer(pith_builder *b, const char *owner, const char *part, size_t bytes,
                      size_t *buffer);

/* Makes a buffer live at `stage`, and between that and its other stages. */
void pith_extend_life(pith_builder *b, size_t buffer, unsigned stage);

/* The same for the `stages` of the operation being prepared, as far as it runs in them. */
void pith_touch(pith_builder *b, size_t buffer, unsigned stages);

/* Lays out b->context, for passes of up to these sizes: the values' buffers, then each node. */
void pith_lay_out_context(pith_builder *b, size_t most_rows, size_t most_draw_rows);

/* ---- For a kind's `prepare` ---- */

/* A buffer that holds nothing outside the node's `stages`, nor from one pass to the next. NULL if
 * the node runs in none of them. */
void *pith_borrow(pith_builder *b, const char *part, size_t count, size_t size, unsigned stages);

/* The node's parameter number `index`, in the order in which they were added. */
pith_matrix pith_node_matrix(const pith_builder *b, size_t index);

const pith_value *pith_node_input(const pith_builder *b, size_t index);
const pith_value *pith_node_output(const pith_builder *b);

/* Whether the gradient of the node's output often has zeros. */
bool pith_has_sparse_gradient(const pith_builder *b);

/* The most rows that a pass puts in `view`. */
size_t pith_capacity(const pith_builder *b, const pith_view *view);

/* An odd number of cache lines, so that a column does not crowd into a few sets of the cache. */
size_t pith_row_stride(size_t width);

#endif
