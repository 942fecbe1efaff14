/* The two backward products over panels, where no zeros are skipped. */
#include "kernels/panels.h"

#include <assert.h>

enum {
    SLAB_UNITS = 128,  /* rows of a panel whose gradient stays in the cache until Adam takes it */
    DENSE_ROWS = 128,  /* of x and dy in one product */
    TRANSPOSED = 256,  /* columns of the matrix that are transposed at once; at least a panel's */
    STREAMED_ROWS = 32 /* up to here Adam is most of the work, and the CPU foresees its reads */
};

size_t pith_dense_scratch(const pith_kernels *kernels, const pith_matrix *matrix)
{
    return max_size(min_size(matrix->depth, SLAB_UNITS) * pith_panel(matrix->panels, 0).count,
                    min_size(matrix->panels.padded, TRANSPOSED) * kernels->tile_columns);
}

/* Through a transposed copy of the weights that stays in L1. */
static void dx_strip(const pith_kernels *kernels, const pith_backward *job, span rows, span units,
                     float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    pith_product p = {.rows = rows.count,
                      .columns = units.count,
                      .a_stride = job->dy.stride,
                      .a_step = 1,
                      .b = scratch,
                      .b_stride = round_up(units.count, kernels->lanes),
                      .start_stride = job->x.stride,
                      .c = job->dx + rows.first * job->x.stride + units.first,
                      .c_stride = job->x.stride};
    for (size_t panel = 0, first = 0; panel < matrix->panels.count; first += p.depth) {
        for (p.depth = 0; panel < matrix->panels.count; panel++) {
            const span columns = pith_panel(matrix->panels, panel);
            if (p.depth + columns.count > TRANSPOSED)
                break;
            kernels->transpose(matrix->trained.weights + pith_offset(matrix, columns, units.first),
                               columns.count, units.count, columns.count,
                               scratch + p.depth * p.b_stride, p.b_stride);
            p.depth += columns.count;
        }
        p.a = job->dy.values + rows.first * job->dy.stride + first;
        kernels->product(&p);
        p.start = p.c;
    }
}

void pith_dense_dx(const pith_kernels *kernels, const pith_backward *job, span rows, span units,
                   float *scratch)
{
    const size_t strips = div_up(units.count, kernels->tile_columns);
    for (size_t strip = 0; strip < strips; strip++)
        dx_strip(kernels, job, rows,
                 within(units, aligned_part(units.count, kernels->lanes, strips, strip)), scratch);
}

/* x' . dy for some rows of one panel, which are contiguous, and then Adam. */
static void gradient_slab(const pith_kernels *kernels, const pith_backward *job, span units,
                          span columns, float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const size_t offset = pith_offset(matrix, columns, units.first);
    const size_t floats = units.count * columns.count;
    const pith_trainable trained = pith_trained_at(matrix, offset);
    float *stored = matrix->gradient ? matrix->gradient + offset : NULL;
    pith_product p = {.rows = units.count,
                      .columns = columns.count,
                      .a_stride = 1,
                      .a_step = x->stride,
                      .b_stride = job->dy.stride,
                      .start = stored,
                      .start_stride = columns.count,
                      .c = stored ? stored : scratch,
                      .c_stride = columns.count,
                      .upcoming = {trained.weights, trained.mean, trained.square}};
    for (size_t row = 0; row < x->rows; row += DENSE_ROWS) {
        p.depth = min_size(DENSE_ROWS, x->rows - row);
        p.a = x->values + row * x->stride + units.first;
        p.b = job->dy.values + row * job->dy.stride + columns.first;
        if (!stored && x->rows > STREAMED_ROWS && row + p.depth == x->rows)
            p.upcoming_count = floats;
        kernels->product(&p);
        p.start = p.c;
    }
    if (!stored)
        kernels->adam(job->step, trained, scratch, floats);
}

void pith_dense_gradient(const pith_kernels *kernels, const pith_backward *job, span units,
                         span panels, float *scratch)
{
    assert(job->matrix->gradient || job->step);
    const size_t slabs = div_up(units.count, SLAB_UNITS);
    for (size_t slab = 0; slab < slabs; slab++) {
        for (size_t panel = panels.first; panel < panels.first + panels.count; panel++)
            gradient_slab(kernels, job, within(units, aligned_part(units.count, 4, slabs, slab)),
                          pith_panel(job->matrix->panels, panel), scratch);
    }
}
