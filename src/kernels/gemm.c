/* The general matrix product, cut into blocks for the dense kernel. */
#include "base/sizes.h"
#include "kernels/table.h"

#include <stdalign.h>

enum {
    PACKED_FLOATS = 16384, /* 64 KB of stack */
    MOST_DEPTH = 256,
    BAND_FLOATS = 1 << 17, /* of a, to stay in L2 */
    WIDE_STRIP = 16,       /* tiles in a block of a shallow b */
    LEAST_BAND = 128,
    CONFLICT_FLOATS = 128, /* rows a multiple of this apart crowd into a few sets of the cache */
    REUSE_ROWS = 32        /* from here on, packing such rows pays */
};

typedef struct block {
    span rows, depth, columns;
} block;

/* The block's share of c, with b still to be set. */
static pith_product product_of(const pith_gemm_args *g, block at)
{
    pith_product p = {
        .rows = at.rows.count,
        .depth = at.depth.count,
        .columns = at.columns.count,
        .a_stride = g->transpose_a ? 1 : g->a_stride,
        .a_step = g->transpose_a ? g->a_stride : 1,
        .b = g->transpose_b ? g->b + at.columns.first * g->b_stride + at.depth.first
                            : g->b + at.depth.first * g->b_stride + at.columns.first,
        .b_stride = g->b_stride,
        .c = g->c + at.rows.first * g->c_stride + at.columns.first,
        .c_stride = g->c_stride,
        .relu = g->activation == PITH_RELU && at.depth.first + at.depth.count == g->k,
    };
    p.a = g->a + at.rows.first * p.a_stride + at.depth.first * p.a_step;
    if (at.depth.first > 0 || g->accumulate) {
        p.start = p.c;
        p.start_stride = p.c_stride;
    } else if (g->bias) {
        p.start = g->bias + at.columns.first;
    }
    return p;
}

/* Packs b only where the kernel cannot read it in place, or would read it slowly. */
static void multiply_block(const pith_kernels *kernels, const pith_gemm_args *g, block at)
{
    alignas(64) float packed[PACKED_FLOATS];
    pith_product p = product_of(g, at);
    const size_t stride = round_up(p.columns, kernels->lanes);
    const bool crowded = p.b_stride % CONFLICT_FLOATS == 0 && p.rows >= REUSE_ROWS;
    /* Where rows start between vectors, many loads would straddle two cache lines. */
    const bool straddling = p.b_stride % kernels->lanes && p.rows / 2 >= REUSE_ROWS;
    if (g->transpose_b || crowded || straddling || stride != p.columns) {
        if (g->transpose_b)
            kernels->transpose(p.b, p.b_stride, p.columns, p.depth, packed, stride);
        else
            kernels->pack(p.b, p.b_stride, p.depth, p.columns, packed, stride);
        p.b = packed;
        p.b_stride = stride;
    }
    size_t next = at.columns.first + at.columns.count;
    if (g->transpose_b && next < g->n && g->b_stride < 2 * g->k) {
        /* The next strip is one run of memory; each layer of this strip fetches its share. */
        size_t rows = min_size(at.columns.count, g->n - next);
        p.upcoming[0] = g->b + next * g->b_stride + at.depth.first * rows;
        p.upcoming_count = at.depth.count * rows;
    }
    kernels->product(&p);
}

static void multiply_blocks(const pith_kernels *kernels, const pith_gemm_args *g)
{
    const size_t lanes = kernels->lanes, tile = kernels->tile_columns;
    const size_t deepest = min_size(PACKED_FLOATS / tile, MOST_DEPTH);
    const size_t strips = div_up(g->n, g->k * WIDE_STRIP <= deepest ? tile * WIDE_STRIP : tile);
    const size_t layers = max_size(div_up(g->k, deepest), 1);
    const size_t reused = max_size(g->transpose_b ? g->k : min_size(g->k, deepest), 1);
    const size_t bands = div_up(g->m, max_size(BAND_FLOATS / reused, LEAST_BAND));
    for (size_t band = 0; band < bands; band++) {
        /* Blocks of b come in the order of its memory. */
        for (size_t i = 0; i < strips * layers; i++) {
            size_t layer = g->transpose_b ? i % layers : i / strips;
            size_t strip = g->transpose_b ? i / layers : i % strips;
            multiply_block(kernels, g,
                           (block){even_part(g->m, bands, band),
                                   aligned_part(g->k, lanes, layers, layer),
                                   aligned_part(g->n, lanes, strips, strip)});
        }
    }
}

void pith_gemm(const pith_kernels *kernels, const pith_gemm_args *g)
{
    if (g->transpose_b && !g->transpose_a && g->m <= div_up(g->k, 4 * kernels->lanes)) {
        pith_product p = product_of(g, (block){{0, g->m}, {0, g->k}, {0, g->n}});
        kernels->dot_product(&p);
    } else {
        multiply_blocks(kernels, g);
    }
    if (g->activation == PITH_TANH || g->activation == PITH_SIGMOID) {
        for (size_t row = 0; row < g->m; row++) {
            float *c = g->c + row * g->c_stride;
            kernels->activate(g->activation, c, c, g->n);
        }
    }
}
