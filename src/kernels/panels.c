/* Panels, patterns of non-zeros, and the forward product. */
#include "kernels/panels.h"

#include <assert.h>

enum {
    PIPELINE = 8,      /* independent sums that keep a core's multiply-adders busy */
    FEW_ROWS = 4,      /* below this the dense tile reuses too little to win */
    MASK_COST = 40,    /* of finding a mask, and of the mispredicted end of its loop */
    NONZERO_COST = 10, /* of listing a non-zero */
    DOT_COST = 8,      /* half of that and of scattering its dot, as there are two products */
    DENSE_DEPTH = 160  /* rows of a panel that fit in L1 */
};

pith_panels pith_cut_columns(const pith_kernels *kernels, size_t width, size_t vectors,
                             size_t together)
{
    const size_t lanes = kernels->lanes, total = div_up(width, lanes);
    if (total <= vectors)
        return pith_one_panel(total * lanes);
    const size_t count = round_up(div_up(total, vectors), together);
    return (pith_panels){total * lanes,         lanes,        count, together,
                         total / count * lanes, total % count};
}

pith_panels pith_cut_panels(const pith_kernels *kernels, size_t width)
{
    return pith_cut_columns(kernels, width, kernels->panel_vectors, kernels->paired ? 2 : 1);
}

size_t pith_pattern_masks(size_t rows, size_t columns)
{
    return mul_sizes(div_up(rows, PITH_BLOCK), round_up(columns, PITH_BLOCK));
}

size_t pith_find_pattern(const pith_kernels *kernels, const pith_operand *x, span squares)
{
    const size_t across = div_up(x->columns, PITH_BLOCK);
    size_t nonzeros = 0;
    for (size_t square = squares.first; square < squares.first + squares.count; square++) {
        const size_t row = square / across * PITH_BLOCK, column = square % across * PITH_BLOCK;
        nonzeros += kernels->find_nonzeros(
            x->values + row * x->stride + column, x->stride, min_size(PITH_BLOCK, x->rows - row),
            min_size(PITH_BLOCK, x->columns - column),
            x->pattern.by_row + column / PITH_BLOCK * x->rows + row,
            x->pattern.by_column ? x->pattern.by_column + square * PITH_BLOCK : NULL);
    }
    return nonzeros;
}

/* These count in multiply-adds of a vector. The table's break-even is that of a wide layer. */
double pith_skipping_cost(const pith_kernels *kernels, const pith_operand *x, size_t nonzeros,
                          size_t width)
{
    if (x->rows < FEW_ROWS)
        return 0;
    const size_t vectors = div_up(width, kernels->lanes);
    const double masks = (double)x->rows * (double)div_up(x->columns, PITH_BLOCK);
    const double work = (double)nonzeros * (double)max_size(vectors, PIPELINE) + masks * MASK_COST;
    return work / (kernels->break_even * (double)x->rows * (double)x->columns * (double)vectors);
}

double pith_listing_cost(const pith_kernels *kernels, const pith_operand *x, size_t nonzeros,
                         size_t width, bool with_dx)
{
    if (x->rows < FEW_ROWS)
        return 0;
    const double vectors = (double)div_up(width, kernels->lanes);
    const double density = (double)nonzeros / ((double)x->rows * (double)x->columns);
    return density * (vectors + (with_dx ? DOT_COST : NONZERO_COST)) /
           (kernels->break_even * vectors);
}

void pith_transpose_matrix(const pith_kernels *kernels, const pith_matrix *from,
                           const pith_matrix *to)
{
    for (size_t source = 0; source < from->panels.count; source++) {
        const span rows = pith_panel(from->panels, source); /* of `to` */
        for (size_t target = 0; target < to->panels.count; target++) {
            const span columns = pith_panel(to->panels, target);
            kernels->transpose(from->trained.weights + pith_offset(from, rows, columns.first),
                               rows.count, min_size(columns.count, to->width - columns.first),
                               min_size(rows.count, to->depth - rows.first),
                               to->trained.weights + pith_offset(to, columns, rows.first),
                               columns.count);
        }
    }
}

/* The floats of a panel that follow row `end`, as far as the next product will read them. A few
 * rows would not use all of them. */
static size_t upcoming_floats(const pith_matrix *matrix, span rows, span columns, size_t end,
                              size_t depth)
{
    return rows.count < FEW_ROWS ? 0 : min_size(depth, matrix->depth - end) * columns.count;
}

static const float *start_of(const pith_forward *job, span rows, span columns)
{
    return job->bias ? job->bias + rows.first * job->bias_stride + columns.first : NULL;
}

static void multiply_sparse(const pith_kernels *kernels, const pith_forward *job, span rows,
                            span panels)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const span columns = pith_columns(matrix->panels, panels);
    const span each[2] = {pith_panel(matrix->panels, panels.first),
                          pith_panel(matrix->panels, panels.first + panels.count - 1)};
    pith_sparse_product p = {.rows = rows.count,
                             .columns = columns.count,
                             .a_stride = x->stride,
                             .start = start_of(job, rows, columns),
                             .start_stride = job->bias_stride,
                             .c = job->y + rows.first * job->y_stride + columns.first,
                             .c_stride = job->y_stride};
    for (size_t k = 0, end; k < matrix->depth; k = end) {
        end = min_size(k + PITH_BLOCK, matrix->depth);
        p.masks = x->pattern.by_row + k / PITH_BLOCK * x->rows + rows.first;
        p.a = x->values + rows.first * x->stride + k;
        p.relu = job->activation == PITH_RELU && end == matrix->depth;
        for (size_t i = 0; i < min_size(panels.count, COUNT_OF(each)); i++) {
            p.b[i] = matrix->trained.weights + pith_offset(matrix, each[i], k);
            p.upcoming[i] = matrix->trained.weights + pith_offset(matrix, each[i], end);
        }
        p.upcoming_count = upcoming_floats(matrix, rows, each[1], end, PITH_BLOCK);
        kernels->sparse_product(&p);
        p.start = p.c;
        p.start_stride = p.c_stride;
    }
}

/* Some of the depth, so that this part of the panel stays in L1 and that of x in L2. */
static void multiply_dense(const pith_kernels *kernels, const pith_forward *job, span rows,
                           span depth, span columns)
{
    const pith_matrix *matrix = job->matrix;
    const size_t end = depth.first + depth.count;
    pith_product p = {.rows = rows.count,
                      .depth = depth.count,
                      .columns = columns.count,
                      .a = job->x.values + rows.first * job->x.stride + depth.first,
                      .a_stride = job->x.stride,
                      .a_step = 1,
                      .b = matrix->trained.weights + pith_offset(matrix, columns, depth.first),
                      .b_stride = columns.count,
                      .start = start_of(job, rows, columns),
                      .start_stride = job->bias_stride,
                      .c = job->y + rows.first * job->y_stride + columns.first,
                      .c_stride = job->y_stride,
                      .relu = job->activation == PITH_RELU && end == matrix->depth,
                      .upcoming = {matrix->trained.weights + pith_offset(matrix, columns, end)},
                      .upcoming_count = upcoming_floats(matrix, rows, columns, end, depth.count)};
    if (depth.first > 0) {
        p.start = p.c;
        p.start_stride = p.c_stride;
    }
    kernels->product(&p);
}

void pith_multiply(const pith_kernels *kernels, const pith_forward *job, span rows, span panels)
{
    const pith_panels all = job->matrix->panels;
    assert(!job->sparse || job->x.pattern.by_row);
    assert(job->x.columns == job->matrix->depth && rows.first + rows.count <= job->x.rows);
    assert(panels.first % all.together == 0 && panels.count % all.together == 0);
    const size_t end = panels.first + panels.count, depth = job->matrix->depth;
    if (job->sparse) {
        for (size_t panel = panels.first; panel < end; panel += all.together)
            multiply_sparse(kernels, job, rows, (span){panel, all.together});
    } else {
        const size_t parts = div_up(depth, DENSE_DEPTH);
        for (size_t part = 0; part < parts; part++) {
            for (size_t panel = panels.first; panel < end; panel++)
                multiply_dense(kernels, job, rows, even_part(depth, parts, part),
                               pith_panel(all, panel));
        }
    }
    if (job->activation == PITH_TANH || job->activation == PITH_SIGMOID) {
        const span columns = pith_columns(all, panels);
        for (size_t row = rows.first; row < rows.first + rows.count; row++) {
            float *y = job->y + row * job->y_stride + columns.first;
            kernels->activate(job->activation, y, y, columns.count);
        }
    }
}
