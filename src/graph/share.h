/* Shares a node's work among the threads. */
#ifndef PITH_GRAPH_SHARE_H
#define PITH_GRAPH_SHARE_H

#include "graph/pass.h"

/* Rough costs of one element, in multiply-adds. */
enum {
    PITH_COST_COPY = 8,   /* in a simple vector loop */
    PITH_COST_FETCH = 12, /* of reading a weight from memory */
    PITH_COST_EXP = 48,   /* in a loop with an exponential */
    PITH_COST_ADAM = 64   /* of updating a weight */
};

/* Work on the items of `share`. `worker` indexes per-thread scratch. */
typedef void (*pith_share_fn)(void *context, pith_pass *pass, span share, unsigned worker);

/* Cuts `count` items, at multiples of `unit`, into as many shares as are worth a thread's while,
 * given that an item costs about as much as `cost` multiply-adds. Results must not depend on the
 * cuts. */
void pith_share_out(pith_pass *pass, size_t count, size_t unit, size_t cost, pith_share_fn work,
                    void *context);

/* The same for the rows of a view, given the cost of one element. */
static inline void pith_share_rows(pith_pass *pass, const pith_view *view, size_t element_cost,
                                   pith_share_fn work, void *context)
{
    pith_share_out(pass, pith_view_rows(view, pass), 1, mul_sizes(view->width, element_cost), work,
                   context);
}

typedef void (*pith_half_fn)(void *context, pith_pass *pass, size_t half, span share,
                             unsigned worker);

/* The same for each of one or two halves of a layer's columns. The first half goes to the first
 * threads, and the second to the rest. */
void pith_share_halves(pith_pass *pass, size_t halves, size_t count, size_t unit, size_t cost,
                       pith_half_fn work, void *context);

#endif
