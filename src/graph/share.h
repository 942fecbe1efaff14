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

/* Work on some lines, which may be rows or units, of a run of panels. */
typedef void (*pith_tile_fn)(void *context, pith_pass *pass, span lines, span panels,
                             unsigned worker);

/* Shares `lines` by all `panels` out in tiles that are `panels.together` wide, given the cost of
 * one element. Each thread gets the same area, in as few panels as can be. */
void pith_share_tiles(pith_pass *pass, span lines, pith_panels panels, size_t element_cost,
                      pith_tile_fn work, void *context);

/* How many shares `pith_share_out` makes of work that costs this much in all. */
size_t pith_count_shares(const pith_pass *pass, size_t cost);

#endif
