/* The two backward products over panels, with Adam. The unit of work is a slab: some rows of one
 * panel, which are contiguous. */
#include "kernels/panels.h"

#include <string.h>

enum { SLAB_UNITS = 128, DENSE_ROWS = 256 };

typedef struct slab {
    span units, columns;
    size_t offset, floats;
} slab;

static slab slab_at(const pith_matrix *matrix, span units, size_t panel)
{
    span columns = pith_panel(matrix->panels, panel);
    return (slab){units, columns, matrix->depth * columns.first + units.first * columns.count,
                  units.count * columns.count};
}

/* The slab that this thread most likely does next; empty after the last. */
static slab slab_after(const pith_matrix *matrix, span units, size_t panel)
{
    if (panel + 1 < matrix->panels.count)
        return slab_at(matrix, units, panel + 1);
    size_t first = units.first + units.count;
    return slab_at(matrix, (span){first, min_size(units.count, matrix->depth - first)}, 0);
}

size_t pith_backward_scratch(const pith_kernels *kernels, const pith_matrix *matrix)
{
    size_t units = round_up(min_size(matrix->depth, SLAB_UNITS), kernels->lanes);
    return units * pith_panel(matrix->panels, 0).count;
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
            .start = s.columns.first ? dx : NULL,
            .start_stride = job->x.stride,
            .c = dx,
            .c_stride = job->x.stride,
        };
        kernels->transpose(job->matrix->trained.weights + s.offset + part.first * s.columns.count,
                           s.columns.count, part.count, s.columns.count, scratch, p.b_stride);
        kernels->product(&p);
    }
}

/* The slab's gradient x' . dy, summed over blocks of rows, and Adam. Where x has a pattern, dx
 * comes from the same pass. */
static void gradient_slab(const pith_kernels *kernels, const pith_backward *job, slab s, slab next,
                          float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const bool sparse = x->pattern.by_row, stored = matrix->gradient;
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
    const size_t deepest = sparse ? PITH_BLOCK : DENSE_ROWS, blocks = div_up(x->rows, deepest);
    for (size_t b = 0; b < blocks; b++) {
        size_t row = b * deepest, corner = row * x->stride + s.units.first;
        p->depth = min_size(deepest, x->rows - row);
        p->a = x->values + corner;
        p->b = job->dy + row * job->dy_stride + s.columns.first;
        if (!stored) {
            span share = even_part(next.floats, blocks, b);
            pith_trainable ahead = pith_trained_at(matrix, next.offset + share.first);
            p->upcoming[0] = ahead.weights;
            p->upcoming[1] = ahead.mean;
            p->upcoming[2] = ahead.square;
            p->upcoming_count = share.count;
        }
        if (sparse) {
            block.masks =
                x->pattern.by_column + b * round_up(x->columns, PITH_BLOCK) + s.units.first;
            block.dots = job->dx ? job->dx + corner : NULL;
            block.step = !stored && b + 1 == blocks ? job->step : NULL;
            kernels->sparse_product(&block);
        } else {
            kernels->product(p);
        }
        p->start = sums;
    }
    if (!sparse && !stored)
        kernels->adam(job->step, block.trained, sums, s.floats);
}

static span slab_units(span units, size_t lanes, size_t index)
{
    span part = aligned_part(units.count, lanes, div_up(units.count, SLAB_UNITS), index);
    return (span){units.first + part.first, part.count};
}

void pith_backpropagate(const pith_kernels *kernels, const pith_backward *job, span units,
                        float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    const bool sparse = job->x.pattern.by_row;
    for (size_t i = 0; i < div_up(units.count, SLAB_UNITS); i++) {
        span part = slab_units(units, kernels->lanes, i);
        for (size_t row = 0; job->dx && sparse && row < job->x.rows; row++)
            memset(job->dx + row * job->x.stride + part.first, 0, part.count * sizeof(float));
        for (size_t panel = 0; panel < matrix->panels.count; panel++) {
            slab s = slab_at(matrix, part, panel);
            if (job->dx && !sparse)
                transposed_slab(kernels, job, s, scratch);
            gradient_slab(kernels, job, s, slab_after(matrix, part, panel), scratch);
        }
    }
}

void pith_multiply_transposed(const pith_kernels *kernels, const pith_backward *job, span units,
                              float *scratch)
{
    for (size_t panel = 0; panel < job->matrix->panels.count; panel++)
        transposed_slab(kernels, job, slab_at(job->matrix, units, panel), scratch);
}
