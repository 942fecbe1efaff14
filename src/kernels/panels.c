/* Panels, patterns of non-zeros, and the forward product. */
#include "kernels/panels.h"

#include <assert.h>

enum {
    PIPELINE = 8, /* independent sums that keep a core's multiply-adders busy */
    FEW_ROWS = 4, /* below this the dense tile reuses too little to win */
    DENSE_DEPTH = 256
};

pith_panels pith_cut_panels(const pith_kernels *kernels, size_t width)
{
    size_t vectors = div_up(width, kernels->lanes);
    size_t count = div_up(vectors, kernels->panel_vectors);
    return (pith_panels){vectors * kernels->lanes, kernels->lanes,
                         count > 1 ? round_up(count, 2) : 1};
}

size_t pith_pattern_masks(size_t rows, size_t columns)
{
    return mul_sizes(div_up(rows, PITH_BLOCK), round_up(columns, PITH_BLOCK));
}

size_t pith_find_pattern(const pith_kernels *kernels, const pith_operand *x, size_t row_block)
{
    size_t row = row_block * PITH_BLOCK, nonzeros = 0;
    uint64_t *by_column = x->pattern.by_column;
    if (by_column)
        by_column += row_block * round_up(x->columns, PITH_BLOCK);
    for (size_t column = 0; column < x->columns; column += PITH_BLOCK)
        nonzeros += kernels->find_nonzeros(x->values + row * x->stride + column, x->stride,
                                           min_size(PITH_BLOCK, x->rows - row),
                                           min_size(PITH_BLOCK, x->columns - column),
                                           x->pattern.by_row + column / PITH_BLOCK * x->rows + row,
                                           by_column ? by_column + column : NULL);
    return nonzeros;
}

double pith_skipping_cost(const pith_kernels *kernels, const pith_operand *x, size_t nonzeros,
                          size_t width)
{
    if (x->rows < FEW_ROWS)
        return 0;
    size_t vectors = pith_panel(pith_cut_panels(kernels, width), 0).count / kernels->lanes;
    double even = kernels->break_even * (double)min_size(vectors, PIPELINE) / PIPELINE;
    return (double)nonzeros / (even * (double)x->rows * (double)x->columns);
}

void pith_multiply(const pith_kernels *kernels, const pith_forward *job, span rows, size_t panel)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const bool sparse = job->route == PITH_ROUTE_SPARSE_X;
    assert(sparse ? x->pattern.by_row != NULL : job->route == PITH_ROUTE_DENSE);
    assert(x->columns == matrix->depth && rows.first + rows.count <= x->rows);
    const span columns = pith_panel(matrix->panels, panel);
    const float *end = matrix->trained.weights + pith_matrix_floats(matrix);
    pith_sparse_product block = {.product = {
                                     .rows = rows.count,
                                     .columns = columns.count,
                                     .a_stride = x->stride,
                                     .a_step = 1,
                                     .b = matrix->trained.weights + matrix->depth * columns.first,
                                     .b_stride = columns.count,
                                     .start = job->bias ? job->bias + columns.first : NULL,
                                     .c = job->y + rows.first * job->y_stride + columns.first,
                                     .c_stride = job->y_stride,
                                 }};
    pith_product *p = &block.product;
    const size_t deepest = sparse ? PITH_BLOCK : DENSE_DEPTH;
    for (size_t k = 0; k < matrix->depth; k += deepest) {
        p->depth = min_size(deepest, matrix->depth - k);
        p->a = x->values + rows.first * x->stride + k;
        p->relu = job->activation == PITH_RELU && k + p->depth == matrix->depth;
        /* The next block follows this one, across panels too. A few rows would not use all of it.
         */
        const float *next = p->b + p->depth * columns.count;
        if (rows.count >= FEW_ROWS) {
            p->upcoming[0] = next;
            p->upcoming_count = min_size(deepest * columns.count, (size_t)(end - next));
        }
        if (sparse) {
            block.masks = x->pattern.by_row + k / PITH_BLOCK * x->rows + rows.first;
            kernels->sparse_product(&block);
        } else {
            kernels->product(p);
        }
        p->b = next;
        p->start = p->c;
        p->start_stride = p->c_stride;
    }
    if (job->activation == PITH_TANH || job->activation == PITH_SIGMOID) {
        for (float *y = p->c; y < p->c + rows.count * p->c_stride; y += p->c_stride)
            kernels->activate(job->activation, y, y, columns.count);
    }
}
