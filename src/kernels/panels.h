/* A layer's weights, which live in column panels for good, and the three products over them. Each
 * function does one share of the work on the calling thread; a result does not depend on how the
 * work was shared out. */
#ifndef PITH_KERNELS_PANELS_H
#define PITH_KERNELS_PANELS_H

#include "base/sizes.h"
#include "kernels/table.h"

/* Columns, padded to whole vectors and cut into panels. The first `wider` have `narrow` + `lanes`
 * columns, and the rest `narrow`. The forward product takes `together` panels at once. */
typedef struct pith_panels {
    size_t padded, lanes, count, together;
    size_t narrow, wider;
} pith_panels;

static inline pith_panels pith_one_panel(size_t columns)
{
    return (pith_panels){
        .padded = columns, .lanes = 1, .count = 1, .together = 1, .narrow = columns};
}

/* The panels of a layer with `width` outputs. */
pith_panels pith_cut_panels(const pith_kernels *kernels, size_t width);

/* Panels of at most `vectors` vectors each, in a multiple of `together` unless one is enough. */
pith_panels pith_cut_columns(const pith_kernels *kernels, size_t width, size_t vectors,
                             size_t together);

/* The columns of a run of panels, and of one. */
static inline span pith_columns(pith_panels panels, span run)
{
    const size_t end = run.first + run.count;
    const size_t first =
        run.first * panels.narrow + min_size(run.first, panels.wider) * panels.lanes;
    return (span){first, end * panels.narrow + min_size(end, panels.wider) * panels.lanes - first};
}

static inline span pith_panel(pith_panels panels, size_t index)
{
    return pith_columns(panels, (span){index, 1});
}

/* A [depth][width] matrix. The panel of `columns` is a row-major [depth][columns.count] at offset
 * depth * columns.first. Padding is zero and stays so. A vector is a matrix of depth 1. */
typedef struct pith_matrix {
    size_t depth, width;
    pith_panels panels;
    pith_trainable trained; /* no moments unless it is trained */
    float *gradient;        /* NULL if it goes straight into Adam, or is not computed */
} pith_matrix;

static inline size_t pith_matrix_floats(const pith_matrix *matrix)
{
    return matrix->depth * matrix->panels.padded;
}

/* Where a row of the panel of `columns` starts. */
static inline size_t pith_offset(const pith_matrix *matrix, span columns, size_t row)
{
    return matrix->depth * columns.first + row * columns.count;
}

/* Where one element lies. */
static inline size_t pith_element(const pith_matrix *matrix, size_t row, size_t column)
{
    const pith_panels *p = &matrix->panels;
    if (p->count == 1)
        return row * p->padded + column;
    const size_t wide = p->narrow + p->lanes, edge = p->wider * wide;
    const span columns =
        pith_panel(*p, column < edge ? column / wide : p->wider + (column - edge) / p->narrow);
    return pith_offset(matrix, columns, row) + column - columns.first;
}

static inline pith_trainable pith_trained_at(const pith_matrix *matrix, size_t offset)
{
    const pith_trainable *t = &matrix->trained;
    if (!t->mean)
        return (pith_trainable){t->weights + offset, NULL, NULL};
    return (pith_trainable){t->weights + offset, t->mean + offset, t->square + offset};
}

/* Where a [rows][columns] operand is not zero, by blocks of PITH_BLOCK. */
typedef struct pith_pattern {
    uint64_t *by_row;    /* [column block][rows] */
    uint64_t *by_column; /* [row block][columns, padded to a block]; NULL if not wanted */
} pith_pattern;

/* Room for either half of a pattern, in masks. */
size_t pith_pattern_masks(size_t rows, size_t columns);

typedef struct pith_operand {
    const float *values; /* [rows][columns] */
    size_t rows, columns, stride;
    pith_pattern pattern; /* read only where its zeros are skipped */
} pith_operand;

/* A pattern is found a square of PITH_BLOCK rows and columns at a time. */
static inline size_t pith_pattern_squares(const pith_operand *x)
{
    return div_up(x->rows, PITH_BLOCK) * div_up(x->columns, PITH_BLOCK);
}

/* Fills in some squares of x's pattern, and returns their number of non-zeros. */
size_t pith_find_pattern(const pith_kernels *kernels, const pith_operand *x, span squares);

/* The time of a forward product of x with `width` columns that skips its zeros, over that of a
 * dense one; and the same for the backward products over lists. */
double pith_skipping_cost(const pith_kernels *kernels, const pith_operand *x, size_t nonzeros,
                          size_t width);
double pith_listing_cost(const pith_kernels *kernels, const pith_operand *x, size_t nonzeros,
                         size_t width, bool with_dx);

/* Fills in the weights of `to`, which has the shape of the transpose. */
void pith_transpose_matrix(const pith_kernels *kernels, const pith_matrix *from,
                           const pith_matrix *to);

/* y = activation(x . matrix + bias). The padding of y's rows is written too. */
typedef struct pith_forward {
    bool sparse; /* skip the zeros of x */
    const pith_matrix *matrix;
    pith_operand x;
    const float *bias;  /* padded like a row of y; or NULL */
    size_t bias_stride; /* 0 unless each row has its own */
    pith_activation activation;
    float *y;
    size_t y_stride;
} pith_forward;

/* `panels` starts at a multiple of `together`, and has a multiple of it. */
void pith_multiply(const pith_kernels *kernels, const pith_forward *job, span rows, span panels);

/* The gradients of y = x . matrix. The matrix's is added to matrix->gradient, or else goes into
 * Adam. dx is dy . matrix', from the weights as they were. Below, `units` are rows of the matrix,
 * and so columns of x. */
typedef struct pith_backward {
    const pith_matrix *matrix;
    pith_operand x;
    pith_operand dy; /* [x.rows][padded width], with zeros in the padding */
    float *dx;       /* shaped like x; or NULL */
    const pith_adam_step *step;
    size_t most_rows; /* that the scratch was sized for */
} pith_backward;

/* Each route's scratch for one thread, in floats, on up to `rows` rows. */
size_t pith_dense_scratch(const pith_kernels *kernels, const pith_matrix *matrix);
size_t pith_sparse_x_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                             bool with_dx);
size_t pith_sparse_dy_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows);

/* The dense route: all of dx, which needs only the shape of x, and then the matrix's gradient. */
void pith_dense_dx(const pith_kernels *kernels, const pith_backward *job, span rows, span units,
                   float *scratch);
void pith_dense_gradient(const pith_kernels *kernels, const pith_backward *job, span units,
                         span panels, float *scratch);

/* The panels of `some` of so many groups, which are as equal as can be. */
static inline span pith_grouped_panels(pith_panels panels, size_t groups, span some)
{
    const size_t first = some.first * panels.count / groups;
    return (span){first, (some.first + some.count) * panels.count / groups - first};
}

/* Both in one pass over the non-zeros of x, for `some` groups of panels. dx is then
 * [groups][x.rows][x.stride], and gets each group's part of the sum; zero where x is zero. */
void pith_sparse_x_groups(const pith_kernels *kernels, const pith_backward *job, span units,
                          size_t groups, span some, float *scratch);

static inline void pith_sparse_x_gradients(const pith_kernels *kernels, const pith_backward *job,
                                           span units, float *scratch)
{
    pith_sparse_x_groups(kernels, job, units, 1, (span){0, 1}, scratch);
}

/* The matrix's gradient over the non-zeros of dy, into Adam. `panels` is at most two. */
void pith_sparse_dy_gradient(const pith_kernels *kernels, const pith_backward *job, span units,
                             span panels, float *scratch);

#endif
