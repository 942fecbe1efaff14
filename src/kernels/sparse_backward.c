/* The backward products over lists of non-zeros, a block of rows at a time. Some columns of one
 * operand are listed once. The other is then copied a panel at a time, so that it lies in L1. */
#include "kernels/panels.h"

#include <assert.h>
#include <string.h>

enum {
    LIST_FLOATS = 112 << 10, /* for full lists and their dots; half of that stays in L2 */
    MOST_LISTS = 1024,
    MOST_KEPT_LISTS = 128, /* if their sums must be kept from one block of rows to the next */
    BOUND_FLOATS = sizeof(size_t) / sizeof(float),
    NONZERO_FLOATS = sizeof(pith_nonzero) / sizeof(float)
};

/* What a thread's scratch holds, as offsets in floats. A copied panel comes first. */
typedef struct layout {
    size_t bounds, nonzeros, dots, sums;
} layout;

static size_t widest_panel(const pith_kernels *kernels)
{
    return kernels->panel_vectors * kernels->lanes;
}

static layout lay_out(const pith_kernels *kernels, size_t lists, size_t rows, bool with_dots)
{
    const size_t block = min_size(rows, kernels->list_rows), lanes = kernels->lanes;
    layout l = {.bounds = round_up(block * widest_panel(kernels), PITH_LINE)};
    l.nonzeros = l.bounds + round_up((lists + 1) * BOUND_FLOATS, PITH_LINE);
    l.dots = l.nonzeros + round_up(block * lists * NONZERO_FLOATS, PITH_LINE);
    l.sums = l.dots + (with_dots ? round_up((block * lists + lanes) * lanes, PITH_LINE) : 0);
    return l;
}

/* Some columns of a block of rows, listed for panels whose rows are `stride` apart. */
typedef struct listing {
    span rows;
    pith_lists lists;
    float *panel;
    size_t stride;
} listing;

static listing list_columns(const pith_kernels *kernels, const pith_operand *x, size_t row,
                            span columns, size_t stride, layout at, float *scratch)
{
    const listing l = {
        {row, min_size(kernels->list_rows, x->rows - row)},
        {columns.count, (void *)(scratch + at.nonzeros), (void *)(scratch + at.bounds)},
        scratch,
        stride};
    const size_t mask_stride = round_up(x->columns, PITH_BLOCK);
    kernels->list_nonzeros(x->values + row * x->stride + columns.first, x->stride, l.rows.count,
                           x->pattern.by_column + row / PITH_BLOCK * mask_stride + columns.first,
                           mask_stride, stride, l.lists);
    return l;
}

static void copy_panel(const pith_kernels *kernels, const listing *l, const pith_operand *b,
                       span columns)
{
    kernels->pack(b->values + l->rows.first * b->stride + columns.first, b->stride, l->rows.count,
                  columns.count, l->panel, l->stride);
}

/* ---- Over the non-zeros of x ---- */

static size_t most_lists(const pith_kernels *kernels, size_t rows, bool with_dots)
{
    const size_t each = NONZERO_FLOATS + (with_dots ? kernels->lanes : 0);
    return min_size(LIST_FLOATS / each / min_size(rows, kernels->list_rows),
                    rows > kernels->list_rows ? MOST_KEPT_LISTS : MOST_LISTS);
}

size_t pith_sparse_x_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                             bool with_dx)
{
    const size_t lists = min_size(matrix->depth, most_lists(kernels, rows, with_dx));
    return add_sizes(lay_out(kernels, lists, rows, with_dx).sums,
                     rows > kernels->list_rows ? mul_sizes(lists, matrix->panels.padded) : 0);
}

/* Some panels' gradient, and what they add up to of dx. */
static void sparse_x_panels(const pith_kernels *kernels, const pith_backward *job, const listing *l,
                            span units, span panels, float *dx)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const layout at = lay_out(kernels, units.count, x->rows, dx != NULL);
    const size_t row = l->rows.first;
    const bool stored = matrix->gradient, last = row + l->rows.count == x->rows;
    float *scratch = l->panel;
    for (size_t panel = panels.first; panel < panels.first + panels.count; panel++) {
        const span columns = pith_panel(matrix->panels, panel);
        const size_t offset = pith_offset(matrix, columns, units.first);
        pith_list_product p = {.lists = l->lists,
                               .columns = columns.count,
                               .b = l->panel,
                               .step = last && !stored ? job->step : NULL,
                               .trained = pith_trained_at(matrix, offset),
                               .dots = dx ? scratch + at.dots : NULL,
                               .fresh_dots = panel == panels.first};
        if (stored || l->rows.count < x->rows)
            p.c = stored ? matrix->gradient + offset
                         : scratch + at.sums + units.count * columns.first;
        p.start = stored || row > 0 ? p.c : NULL;
        copy_panel(kernels, l, &job->dy, columns);
        kernels->list_product(&p);
    }
    if (!dx)
        return;
    dx += row * x->stride + units.first;
    for (size_t r = 0; r < l->rows.count; r++)
        memset(dx + r * x->stride, 0, units.count * sizeof *dx);
    kernels->scatter_dots(l->lists, scratch + at.dots, dx, x->stride);
}

void pith_sparse_x_groups(const pith_kernels *kernels, const pith_backward *job, span units,
                          size_t groups, span some, float *scratch)
{
    const pith_operand *x = &job->x;
    const pith_panels panels = job->matrix->panels;
    assert(x->pattern.by_column && (job->matrix->gradient || job->step));
    assert(x->rows <= job->most_rows && groups <= panels.count);
    const size_t parts = div_up(units.count, most_lists(kernels, job->most_rows, job->dx != NULL));
    for (size_t part = 0; part < parts; part++) {
        const span listed = within(units, even_part(units.count, parts, part));
        const layout at = lay_out(kernels, listed.count, x->rows, job->dx != NULL);
        for (size_t row = 0; row < x->rows; row += kernels->list_rows) {
            const listing l =
                list_columns(kernels, x, row, listed, pith_panel(panels, 0).count, at, scratch);
            for (size_t group = some.first; group < some.first + some.count; group++)
                sparse_x_panels(kernels, job, &l, listed,
                                pith_grouped_panels(panels, groups, (span){group, 1}),
                                job->dx ? job->dx + group * x->rows * x->stride : NULL);
        }
    }
}

/* ---- Over the non-zeros of dy ---- */

size_t pith_sparse_dy_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows)
{
    const size_t lists = pith_columns(matrix->panels, (span){0, matrix->panels.together}).count;
    const size_t units =
        rows > kernels->list_rows ? round_up(matrix->depth, kernels->lanes) : widest_panel(kernels);
    return add_sizes(lay_out(kernels, lists, rows, false).sums + PITH_LINE * widest_panel(kernels),
                     mul_sizes(lists, units));
}

/* The product gives some units of a panel's gradient transposed, in sums[columns][units, padded].
 * After the last block of rows they are transposed back for Adam, a vector's worth at a time. */
static void sparse_dy_panel(const pith_kernels *kernels, const pith_backward *job, const listing *l,
                            size_t *bounds, span columns, span units, float *sums, float *spare)
{
    const size_t lanes = kernels->lanes, offset = pith_offset(job->matrix, columns, units.first);
    const bool last = l->rows.first + l->rows.count == job->x.rows;
    pith_list_product p = {.lists = {columns.count, l->lists.nonzeros, bounds},
                           .columns = round_up(units.count, lanes),
                           .b = l->panel,
                           .start = l->rows.first > 0 ? sums : NULL,
                           .c = sums};
    if (last && p.columns == units.count)
        p.upcoming = pith_trained_at(job->matrix, offset);
    kernels->list_product(&p);
    for (size_t unit = 0; last && unit < units.count; unit += lanes) {
        const size_t count = min_size(lanes, units.count - unit);
        kernels->transpose(sums + unit, p.columns, columns.count, count, spare, columns.count);
        kernels->adam(job->step, pith_trained_at(job->matrix, offset + unit * columns.count), spare,
                      count * columns.count);
    }
}

void pith_sparse_dy_gradient(const pith_kernels *kernels, const pith_backward *job, span units,
                             span panels, float *scratch)
{
    assert(job->dy.pattern.by_column && job->step && !job->matrix->gradient);
    assert(panels.count <= job->matrix->panels.together);
    const span listed = pith_columns(job->matrix->panels, panels);
    const size_t rows = job->x.rows, widest = widest_panel(kernels),
                 strips = div_up(units.count, widest);
    const layout at = lay_out(kernels, listed.count, rows, false);
    float *spare = scratch + at.sums, *kept = spare + PITH_LINE * widest;
    for (size_t row = 0; row < rows; row += kernels->list_rows) {
        const listing l = list_columns(kernels, &job->dy, row, listed, widest, at, scratch);
        for (size_t i = 0; i < strips; i++) {
            const span strip = aligned_part(units.count, kernels->lanes, strips, i);
            float *sums = kept + (l.rows.count < rows ? listed.count * strip.first : 0);
            copy_panel(kernels, &l, &job->x, within(units, strip));
            for (size_t panel = panels.first; panel < panels.first + panels.count; panel++) {
                const span columns = pith_panel(job->matrix->panels, panel);
                const size_t skipped = columns.first - listed.first;
                sparse_dy_panel(kernels, job, &l, l.lists.bounds + skipped, columns,
                                within(units, strip),
                                sums + skipped * round_up(strip.count, kernels->lanes), spare);
            }
        }
    }
}
