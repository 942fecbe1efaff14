/* The general matrix product: blocks of b are packed on the stack and given to the dense kernel. */
#include "base/sizes.h"
#include "kernels/table.h"

#include <stdalign.h>

enum {
    PACKED_FLOATS = 8192, /* 32 KB, to stay in L1 */
    MOST_DEPTH = 256,
    A_BLOCK_FLOATS = 65536 /* 256 KB, to stay in L2 */
};

/* Adds the share of `depth` to c[rows][columns]. */
static void multiply_block(const pith_kernels *kernels, const pith_gemm_args *g, span rows,
                           span depth, span columns)
{
    alignas(64) float packed[PACKED_FLOATS];
    pith_product p = {
        .rows = rows.count,
        .depth = depth.count,
        .columns = columns.count,
        .a_stride = g->transpose_a ? 1 : g->a_stride,
        .a_step = g->transpose_a ? g->a_stride : 1,
        .b = packed,
        .b_stride = round_up(columns.count, kernels->lanes),
        .c = g->c + rows.first * g->c_stride + columns.first,
        .c_stride = g->c_stride,
        .relu = g->activation == PITH_RELU && depth.first + depth.count == g->k,
    };
    p.a = g->a + rows.first * p.a_stride + depth.first * p.a_step;
    if (depth.first > 0 || g->accumulate) {
        p.start = p.c;
        p.start_stride = p.c_stride;
    } else if (g->bias) {
        p.start = g->bias + columns.first;
    }
    if (g->transpose_b)
        kernels->transpose(g->b + columns.first * g->b_stride + depth.first, g->b_stride,
                           columns.count, depth.count, packed, p.b_stride);
    else
        kernels->pack(g->b + depth.first * g->b_stride + columns.first, g->b_stride, depth.count,
                      columns.count, packed, p.b_stride);
    kernels->product(&p);
}

void pith_gemm(const pith_kernels *kernels, const pith_gemm_args *g)
{
    size_t deepest = min_size(PACKED_FLOATS / kernels->tile_columns, MOST_DEPTH);
    size_t layers = max_size(div_up(g->k, deepest), 1);
    size_t strips = div_up(g->n, kernels->tile_columns);
    size_t bands = div_up(g->m, A_BLOCK_FLOATS / deepest);
    for (size_t band = 0; band < bands; band++) {
        span rows = even_part(g->m, bands, band);
        for (size_t layer = 0; layer < layers; layer++) {
            span depth = aligned_part(g->k, kernels->lanes, layers, layer);
            for (size_t strip = 0; strip < strips; strip++)
                multiply_block(kernels, g, rows, depth,
                               aligned_part(g->n, kernels->lanes, strips, strip));
        }
    }
    if (g->activation == PITH_TANH || g->activation == PITH_SIGMOID) {
        for (size_t row = 0; row < g->m; row++) {
            float *c = g->c + row * g->c_stride;
            kernels->activate(g->activation, c, c, g->n);
        }
    }
}
