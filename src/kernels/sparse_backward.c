/* The backward products over lists of non-zeros. Some columns of one operand are listed once. The
 * other operand is then copied a panel and a block of rows at a time, so that it lies in L1. */
#include "kernels/panels.h"

#include <assert.h>
#include <string.h>

enum {
    LIST_FLOATS = 112 << 10, /* for full lists and their dots; half of that stays in L2 */
    FEWEST_LISTS = 32,       /* with fewer, copying the panels would cost too much */
    MOST_LISTS = 1024,
    BOUND_FLOATS = sizeof(size_t) / sizeof(float),
    NONZERO_FLOATS = sizeof(pith_nonzero) / sizeof(float)
};

/* What the products over `count` lists keep in a thread's scratch, as offsets in floats. */
typedef struct layout {
    size_t sums, bounds, nonzeros, dots, floats; /* the copied panel comes first */
} layout;

static size_t after(size_t offset, size_t count, size_t each)
{
    return add_sizes(offset,
                     add_sizes(mul_sizes(count, each), PITH_LINE - 1) / PITH_LINE * PITH_LINE);
}

static layout lay_out(const pith_kernels *kernels, size_t count, size_t rows, size_t b_stride,
                      bool with_dots)
{
    layout l = {.sums = after(0, min_size(rows, kernels->list_rows), b_stride)};
    l.bounds = after(l.sums, count, b_stride);
    l.nonzeros = after(l.bounds, div_up(rows, kernels->list_rows), (count + 1) * BOUND_FLOATS);
    l.dots = after(l.nonzeros, rows, count * NONZERO_FLOATS);
    l.floats = after(l.dots, with_dots ? add_sizes(mul_sizes(rows, count), kernels->lanes) : 0,
                     kernels->lanes);
    return l;
}

/* The listed columns of an operand. Each block of rows has `count` lists. */
typedef struct listing {
    const pith_kernels *kernels;
    size_t rows, count, b_stride;
    pith_nonzero *nonzeros;
    size_t *bounds;
    float *panel, *sums, *dots;
} listing;

static pith_lists lists_of(const listing *l, size_t row)
{
    return (pith_lists){l->count, l->nonzeros, l->bounds + row / l->kernels->list_rows * l->count};
}

static listing list_columns(const pith_kernels *kernels, const pith_operand *x, span columns,
                            size_t b_stride, bool with_dots, float *scratch)
{
    const layout at = lay_out(kernels, columns.count, x->rows, b_stride, with_dots);
    listing l = {.kernels = kernels,
                 .rows = x->rows,
                 .count = columns.count,
                 .b_stride = b_stride,
                 .nonzeros = (void *)(scratch + at.nonzeros),
                 .bounds = (void *)(scratch + at.bounds),
                 .panel = scratch,
                 .sums = scratch + at.sums,
                 .dots = with_dots ? scratch + at.dots : NULL};
    const size_t mask_stride = round_up(x->columns, PITH_BLOCK);
    l.bounds[0] = 0;
    for (size_t row = 0; row < x->rows; row += kernels->list_rows) {
        const pith_lists lists = lists_of(&l, row);
        kernels->list_nonzeros(x->values + row * x->stride + columns.first, x->stride,
                               min_size(kernels->list_rows, x->rows - row),
                               x->pattern.by_column + row / PITH_BLOCK * mask_stride +
                                   columns.first,
                               mask_stride, b_stride, lists);
    }
    return l;
}

/* Runs `p` with some columns of `b`, over all blocks of rows. Only the last one takes the step. */
static void multiply_lists(const listing *l, const pith_operand *b, span columns,
                           pith_list_product p)
{
    const pith_kernels *kernels = l->kernels;
    const pith_adam_step *step = p.step;
    p.columns = round_up(columns.count, kernels->lanes);
    p.b = l->panel;
    p.dots = l->dots;
    for (size_t row = 0; row < l->rows; row += kernels->list_rows) {
        const size_t rows = min_size(kernels->list_rows, l->rows - row);
        kernels->pack(b->values + row * b->stride + columns.first, b->stride, rows, columns.count,
                      l->panel, l->b_stride);
        p.lists = lists_of(l, row);
        p.step = row + rows == l->rows ? step : NULL;
        kernels->list_product(&p);
        p.start = p.c;
    }
}

/* ---- Over the non-zeros of x ---- */

static size_t most_lists(const pith_kernels *kernels, size_t rows, bool with_dots)
{
    const size_t fit = LIST_FLOATS / rows / (NONZERO_FLOATS + (with_dots ? kernels->lanes : 0));
    return min_size(max_size(fit, FEWEST_LISTS), MOST_LISTS);
}

size_t pith_sparse_x_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                             bool with_dx)
{
    const size_t count = min_size(matrix->depth, most_lists(kernels, rows, with_dx));
    return lay_out(kernels, count, rows, pith_panel(matrix->panels, 0).count, with_dx).floats;
}

static void sparse_x_units(const pith_kernels *kernels, const pith_backward *job, span units,
                           float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const listing l = list_columns(kernels, x, units, pith_panel(matrix->panels, 0).count,
                                   job->dx != NULL, scratch);
    for (size_t panel = 0; panel < matrix->panels.count; panel++) {
        const span columns = pith_panel(matrix->panels, panel);
        const size_t offset = pith_offset(matrix, columns, units.first);
        float *stored = matrix->gradient ? matrix->gradient + offset : NULL;
        multiply_lists(&l, &job->dy, columns,
                       (pith_list_product){.start = stored,
                                           .c = stored ? stored : l.sums,
                                           .step = stored ? NULL : job->step,
                                           .trained = pith_trained_at(matrix, offset), .fresh_dots = panel == 0});
    }
    for (size_t row = 0; job->dx && row < x->rows; row++)
        memset(job->dx + row * x->stride + units.first, 0, units.count * sizeof *job->dx);
    for (size_t row = 0; job->dx && row < x->rows; row += kernels->list_rows)
        kernels->scatter_dots(lists_of(&l, row), l.dots, job->dx + row * x->stride + units.first,
                              x->stride);
}

void pith_sparse_x_gradients(const pith_kernels *kernels, const pith_backward *job, span units,
                             float *scratch)
{
    assert(job->x.pattern.by_column && (job->matrix->gradient || job->step));
    const size_t parts = div_up(units.count, most_lists(kernels, job->most_rows, job->dx != NULL));
    for (size_t part = 0; part < parts; part++)
        sparse_x_units(kernels, job, within(units, even_part(units.count, parts, part)), scratch);
}

/* ---- Over the non-zeros of dy ---- */

static size_t widest_panel(const pith_kernels *kernels)
{
    return kernels->panel_vectors * kernels->lanes;
}

size_t pith_sparse_dy_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows)
{
    const size_t count = pith_columns(matrix->panels, (span){0, matrix->panels.together}).count;
    return add_sizes(PITH_LINE * widest_panel(kernels),
                     lay_out(kernels, count, rows, widest_panel(kernels), false).floats);
}

/* The product gives dy' . x. It is transposed for Adam a vector's worth of units at a time. */
void pith_sparse_dy_gradient(const pith_kernels *kernels, const pith_backward *job, span units,
                             span panels, float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    assert(job->dy.pattern.by_column && job->step && !matrix->gradient);
    assert(panels.count <= matrix->panels.together);
    const span listed = pith_columns(matrix->panels, panels);
    const size_t lanes = kernels->lanes, widest = widest_panel(kernels);
    float *gradient = scratch; /* [lanes][a panel] */
    const listing l =
        list_columns(kernels, &job->dy, listed, widest, false, scratch + PITH_LINE * widest);
    const size_t strips = div_up(units.count, widest);
    for (size_t i = 0; i < strips; i++) {
        const span strip = within(units, aligned_part(units.count, lanes, strips, i));
        const size_t stride = round_up(strip.count, lanes);
        multiply_lists(&l, &job->x, strip, (pith_list_product){.c = l.sums});
        for (size_t panel = panels.first; panel < panels.first + panels.count; panel++) {
            const span columns = pith_panel(matrix->panels, panel);
            for (size_t unit = 0; unit < strip.count; unit += lanes) {
                const size_t count = min_size(lanes, strip.count - unit);
                kernels->transpose(l.sums + (columns.first - listed.first) * stride + unit, stride,
                                   columns.count, count, gradient, columns.count);
                kernels->adam(
                    job->step,
                    pith_trained_at(matrix, pith_offset(matrix, columns, strip.first + unit)),
                    gradient, count * columns.count);
            }
        }
    }
}
