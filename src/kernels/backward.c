/* The two backward products over panels, with Adam. The unit of work is a slab: some rows of one
 * panel, which are contiguous. */
#include "kernels/panels.h"

#include <assert.h>
#include <string.h>

enum {
    SLAB_UNITS = 128,
    DENSE_ROWS = 256,
    LEAD_UNITS = 4,     /* by which fetching leads a product that runs Adam row by row */
    STREAMED_ROWS = 32, /* up to here Adam is most of the work, and the CPU foresees its reads */
    CARRIED = 4096,     /* elements of x whose dot products are carried at once, to stay in L2 */
    CARRIED_ROWS = 256  /* with more, a slab would be too thin */
};

typedef struct slab {
    span units, columns;
    size_t panel, offset, floats;
} slab;

static slab slab_at(const pith_matrix *matrix, span units, size_t panel)
{
    span columns = pith_panel(matrix->panels, panel);
    return (slab){units, columns, panel,
                  matrix->depth * columns.first + units.first * columns.count,
                  units.count * columns.count};
}

static size_t slab_floats(const pith_kernels *kernels, const pith_matrix *matrix)
{
    size_t units = round_up(min_size(matrix->depth, SLAB_UNITS), kernels->lanes);
    return units * pith_panel(matrix->panels, 0).count;
}

static bool carries(const pith_kernels *kernels, const pith_backward *job)
{
    return kernels->lanes >= PITH_CARRYING_LANES && job->dx && job->route == PITH_ROUTE_SPARSE_X &&
           job->x.rows <= CARRIED_ROWS;
}

size_t pith_backward_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                             bool sparse_dx)
{
    size_t carried = min_size(mul_sizes(rows, min_size(matrix->depth, SLAB_UNITS)), CARRIED);
    size_t sums = slab_floats(kernels, matrix);
    size_t transposed = sums + PITH_LINE * pith_panel(matrix->panels, 0).count;
    return sums + max_size(transposed, sparse_dx ? carried * kernels->lanes : 0);
}

/* Adds the slab's share to dx, through a transposed copy that stays in L1. */
static void transposed_slab(const pith_kernels *kernels, const pith_backward *job, slab s,
                            float *scratch)
{
    size_t strips = div_up(s.units.count, kernels->tile_columns);
    for (size_t strip = 0; strip < strips; strip++) {
        span part = aligned_part(s.units.count, kernels->lanes, strips, strip);
        float *dx = job->dx + s.units.first + part.first;
        pith_product p = {
            .rows = job->x.rows,
            .depth = s.columns.count,
            .columns = part.count,
            .a = job->dy + s.columns.first,
            .a_stride = job->dy_stride,
            .a_step = 1,
            .b = scratch,
            .b_stride = round_up(part.count, kernels->lanes),
            .start = s.panel > job->panels.first ? dx : NULL,
            .start_stride = job->x.stride,
            .c = dx,
            .c_stride = job->x.stride,
        };
        kernels->transpose(job->matrix->trained.weights + s.offset + part.first * s.columns.count,
                           s.columns.count, part.count, s.columns.count, scratch, p.b_stride);
        kernels->product(&p);
    }
}

/* Has the product fetch what Adam will need, starting `lead_units` ahead. */
static void fetch_ahead(const pith_backward *job, slab s, size_t lead_units, bool last_block,
                        pith_product *p)
{
    size_t lead = min_size(lead_units, s.units.count) * s.columns.count;
    pith_trainable ahead = pith_trained_at(job->matrix, s.offset + lead);
    p->upcoming[0] = last_block || job->dx ? ahead.weights : NULL;
    p->upcoming[1] = last_block ? ahead.mean : NULL;
    p->upcoming[2] = last_block ? ahead.square : NULL;
    p->upcoming_count = min_size(s.floats, pith_matrix_floats(job->matrix) - s.offset - lead);
}

/* The slab's gradient x' . dy, summed over blocks of rows, and Adam. On the sparse route, dx
 * comes from the same pass. */
static void gradient_slab(const pith_kernels *kernels, const pith_backward *job, slab s,
                          float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const bool sparse = job->route == PITH_ROUTE_SPARSE_X, stored = matrix->gradient;
    float *sums = stored ? matrix->gradient + s.offset : scratch;
    pith_sparse_product block = {
        .product = {.rows = s.units.count,
                    .columns = s.columns.count,
                    .a_stride = 1,
                    .a_step = x->stride,
                    .b_stride = job->dy_stride,
                    .start = stored ? sums : NULL,
                    .start_stride = s.columns.count,
                    .c = sums,
                    .c_stride = s.columns.count},
        .trained = pith_trained_at(matrix, s.offset),
    };
    pith_product *p = &block.product;
    if (carries(kernels, job)) {
        block.carry = scratch + slab_floats(kernels, matrix);
        block.carry_in = s.panel > job->panels.first;
        block.carry_out = s.panel + 1 < job->panels.first + job->panels.count;
    }
    const size_t deepest = sparse ? PITH_BLOCK : DENSE_ROWS, blocks = div_up(x->rows, deepest);
    for (size_t b = 0; b < blocks; b++) {
        size_t row = b * deepest, corner = row * x->stride + s.units.first;
        p->depth = min_size(deepest, x->rows - row);
        p->a = x->values + corner;
        p->b = job->dy + row * job->dy_stride + s.columns.first;
        if (!stored && x->rows > STREAMED_ROWS)
            fetch_ahead(job, s, sparse ? LEAD_UNITS : 0, b + 1 == blocks, p);
        if (sparse) {
            block.masks =
                x->pattern.by_column + b * round_up(x->columns, PITH_BLOCK) + s.units.first;
            block.dots = job->dx ? job->dx + corner : NULL;
            block.step = !stored && b + 1 == blocks ? job->step : NULL;
            kernels->sparse_product(&block);
            if (block.carry)
                block.carry += p->rows * p->depth * kernels->lanes;
        } else {
            kernels->product(p);
        }
        p->start = sums;
    }
    if (!sparse && !stored)
        kernels->adam(job->step, block.trained, sums, s.floats);
}

/* The same over the non-zeros of dy: dy' . x, transposed for Adam. */
static void sparse_dy_slab(const pith_kernels *kernels, const pith_backward *job, slab s,
                           float *scratch)
{
    const pith_operand *x = &job->x;
    const pith_panels strips = pith_cut_panels(kernels, s.units.count);
    const size_t skipped =
        s.columns.first - pith_panel(job->matrix->panels, job->panels.first).first;
    const size_t stride = strips.padded + PITH_LINE; /* no power of two, for the cache's sake */
    float *transposed = scratch + slab_floats(kernels, job->matrix); /* [columns][stride] */
    for (size_t strip = 0; strip < strips.count; strip++) {
        const span units = pith_panel(strips, strip);
        pith_sparse_product block = {.product = {.rows = s.columns.count,
                                                 .columns = units.count,
                                                 .a_stride = 1,
                                                 .a_step = job->dy_stride,
                                                 .b_stride = x->stride,
                                                 .start_stride = stride,
                                                 .c = transposed + units.first,
                                                 .c_stride = stride}};
        pith_product *p = &block.product;
        for (size_t row = 0; row < x->rows; row += PITH_BLOCK, p->start = p->c) {
            p->depth = min_size(PITH_BLOCK, x->rows - row);
            p->a = job->dy + row * job->dy_stride + s.columns.first;
            p->b = x->values + row * x->stride + s.units.first + units.first;
            block.masks = job->dy_masks + row / PITH_BLOCK * job->dy_mask_stride + skipped;
            if (strip + 1 == strips.count && row + p->depth == x->rows)
                fetch_ahead(job, s, 0, true, p);
            kernels->sparse_product(&block);
        }
    }
    /* Adam follows a vector's worth of units at a time, while they are in L1. */
    for (size_t unit = 0; unit < s.units.count; unit += kernels->lanes) {
        size_t count = min_size(kernels->lanes, s.units.count - unit);
        kernels->transpose(transposed + unit, stride, s.columns.count, count, scratch,
                           s.columns.count);
        kernels->adam(job->step, pith_trained_at(job->matrix, s.offset + unit * s.columns.count),
                      scratch, count * s.columns.count);
    }
}

void pith_backpropagate(const pith_kernels *kernels, const pith_backward *job, span units,
                        float *scratch)
{
    const bool sparse = job->route == PITH_ROUTE_SPARSE_X;
    assert(job->matrix->gradient || job->step);
    assert(!sparse || job->x.pattern.by_column);
    assert(job->route != PITH_ROUTE_SPARSE_DY ||
           (job->dy_masks && !job->dx && !job->matrix->gradient));
    const size_t lanes = kernels->lanes;
    const size_t most =
        carries(kernels, job) ? min_size(CARRIED / job->x.rows, SLAB_UNITS) : SLAB_UNITS;
    const size_t parts = div_up(units.count, most / lanes * lanes);
    for (size_t i = 0; i < parts; i++) {
        span part = within(units, aligned_part(units.count, lanes, parts, i));
        for (size_t row = 0; job->dx && sparse && row < job->x.rows; row++)
            memset(job->dx + row * job->x.stride + part.first, 0, part.count * sizeof(float));
        for (size_t panel = 0; panel < job->panels.count; panel++) {
            slab s = slab_at(job->matrix, part, job->panels.first + panel);
            if (job->dx && !sparse)
                transposed_slab(kernels, job, s, scratch);
            if (job->route == PITH_ROUTE_SPARSE_DY)
                sparse_dy_slab(kernels, job, s, scratch);
            else
                gradient_slab(kernels, job, s, scratch);
        }
    }
}

void pith_multiply_transposed(const pith_kernels *kernels, const pith_backward *job, span units,
                              float *scratch)
{
    for (size_t panel = 0; panel < job->panels.count; panel++)
        transposed_slab(kernels, job, slab_at(job->matrix, units, job->panels.first + panel),
                        scratch);
}
