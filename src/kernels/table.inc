/* Every kernel, compiled once per instruction set. The including file brings vec.h and defines:
 *   TABLE                     the name of the table to export
 *   TILE_ROWS, TILE_VECTORS   the dense product's accumulators (at most 8 by 4)
 *   PANEL_VECTORS             a panel's width; the registers hold twice as many, and four more
 *   PAIRED                    1 if PITH_BLOCK rows of two panels fit in L1, else 0
 *   LIST_ROWS                 how many rows of one panel do
 *   BREAK_EVEN                the density below which skipping zeros pays in a wide layer
 * and, if it likes:
 *   DOT_CHAINS                of sums in each dot product over a list; 2 by default
 *   DOTS_UNROLL               1 if a loop over two non-zeros with their dots would spill
 *   SLOW_DIVIDER              Adam uses vec_near_div and vec_near_sqrt
 *   COMPACT                   size matters more than speed */
#include "base/sanitizer.h"
#include "base/sizes.h"
#include "kernels/table.h"

#include <math.h>
#include <string.h>

#ifndef DOT_CHAINS
#define DOT_CHAINS 2
#endif
#ifndef DOTS_UNROLL
#define DOTS_UNROLL 2
#endif

#include "kernels/loops.inc"
#include "kernels/maths.inc"

#include "kernels/adam.inc"
#include "kernels/dense.inc"
#include "kernels/dots.inc"
#include "kernels/elementwise.inc"
#include "kernels/embedding.inc"
#include "kernels/latent.inc"
#include "kernels/layout.inc"
#include "kernels/lists.inc"
#include "kernels/loss.inc"
#include "kernels/noise.inc"
#include "kernels/norm.inc"
#include "kernels/patches.inc"
#include "kernels/sparse.inc"

const pith_kernels TABLE = {
    .lanes = LANES,
    .tile_columns = TILE_COLUMNS,
    .panel_vectors = PANEL_VECTORS,
    .paired = PAIRED,
    .list_rows = LIST_ROWS,
    .break_even = BREAK_EVEN,
    .product = dense_product,
    .sparse_product = sparse_product,
    .list_product = list_product,
    .dot_product = dot_product,
    .transpose = transpose,
    .pack = pack,
    .find_nonzeros = find_nonzeros,
    .list_nonzeros = list_nonzeros,
    .scatter_dots = scatter_dots,
    .gather_patches = gather_patches,
    .scatter_patches = scatter_patches,
    .adam = adam,
    .exp = exponentiate,
    .activate = activate,
    .normalise = normalise,
    .denormalise = denormalise,
    .scale = scale,
    .from_bytes = from_bytes,
    .add_scaled = add_scaled,
    .add_product = add_product,
    .chain = chain,
    .penalise = penalise,
    .norm_forward = norm_forward,
    .norm_sums = norm_sums,
    .norm_backward = norm_backward,
    .bernoulli_loss = bernoulli_loss,
    .residual_loss = residual_loss,
    .residual_gradient = residual_gradient,
    .kl = kl_from_normal,
    .draw = draw,
    .kl_gradient = kl_gradient,
    .draw_gradient = draw_gradient,
    .uniform = uniform,
    .normal = normal,
    .binarize = binarize,
    .drop = drop,
    .jitter = jitter,
    .saturate = saturate,
    .embedding = EMBEDDING_KERNELS,
};
