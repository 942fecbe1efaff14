/* A layer's weights, which live in column panels for good, and the three products over them. Each
 * function does one share of the work on the calling thread; a result does not depend on how the
 * work was shared out. */
#ifndef PITH_KERNELS_PANELS_H
#define PITH_KERNELS_PANELS_H

#include "base/sizes.h"
#include "kernels/table.h"

/* Columns, padded to whole vectors and cut into panels of nearly equal width. Several panels form
 * two halves, and a thread stays on one half through all of a layer's products, so that the weights
 * never travel between the caches of distant cores. */
typedef struct pith_panels {
    size_t padded, lanes, count;
} pith_panels;

pith_panels pith_cut_panels(const pith_kernels *kernels, size_t width);

static inline size_t pith_halves(pith_panels panels) { return panels.count > 1 ? 2 : 1; }

/* The panels of a half, and its columns. */
static inline span pith_half_panels(pith_panels panels, size_t half)
{
    return even_part(panels.count, pith_halves(panels), half);
}

static inline span pith_half(pith_panels panels, size_t half)
{
    return aligned_part(panels.padded, panels.lanes, pith_halves(panels), half);
}

static inline span pith_panel(pith_panels panels, size_t index)
{
    size_t each = pith_half_panels(panels, 0).count;
    span half = pith_half(panels, index / each);
    return within(half, aligned_part(half.count, panels.lanes, each, index % each));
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

static inline pith_trainable pith_trained_at(const pith_matrix *matrix, size_t offset)
{
    const pith_trainable *t = &matrix->trained;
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
    pith_pattern pattern; /* read only on PITH_ROUTE_SPARSE_X */
} pith_operand;

/* Whose zeros a layer's products skip. */
typedef enum pith_route {
    PITH_ROUTE_DENSE,    /* nobody's */
    PITH_ROUTE_SPARSE_X, /* the input's */
    /* Those of the output's gradient. Only backward, for a gradient that goes straight into Adam,
     * and without dx. */
    PITH_ROUTE_SPARSE_DY
} pith_route;

/* Fills in one block of rows of x's pattern, and returns its number of non-zeros. */
size_t pith_find_pattern(const pith_kernels *kernels, const pith_operand *x, size_t row_block);

/* The time of a product of x with `width` columns that skips its zeros, over that of a dense one.
 */
double pith_skipping_cost(const pith_kernels *kernels, const pith_operand *x, size_t nonzeros,
                          size_t width);

/* y = activation(x . matrix + bias). The padding of y's rows is written too. */
typedef struct pith_forward {
    pith_route route;
    const pith_matrix *matrix;
    pith_operand x;
    const float *bias; /* padded like a row of y; or NULL */
    pith_activation activation;
    float *y;
    size_t y_stride;
} pith_forward;

void pith_multiply(const pith_kernels *kernels, const pith_forward *job, span rows, size_t panel);

/* The gradients of y = x . matrix, for some of its panels. The matrix's is added to
 * matrix->gradient, or else goes into Adam. dx, shaped like x, gets those panels' part of
 * dy . matrix' from the weights as they were; on PITH_ROUTE_SPARSE_X only at x's
 * non-zeros, with 0 elsewhere. */
typedef struct pith_backward {
    pith_route route;
    const pith_matrix *matrix;
    span panels;
    pith_operand x;
    const float *dy; /* [x.rows][padded width], with zeros in the padding */
    size_t dy_stride;
    /* For PITH_ROUTE_SPARSE_DY: the by_column pattern of the panels' columns of dy. */
    const uint64_t *dy_masks;
    size_t dy_mask_stride; /* from one block of rows to the next */
    float *dx;             /* or NULL */
    const pith_adam_step *step;
} pith_backward;

/* Floats of scratch for one thread in the two functions below, on up to `rows` rows; `sparse_dx` if
 * dx may be wanted on PITH_ROUTE_SPARSE_X. */
size_t pith_backward_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                             bool sparse_dx);

/* `units` are rows of the matrix, and so columns of x. */
void pith_backpropagate(const pith_kernels *kernels, const pith_backward *job, span units,
                        float *scratch);

/* dx alone, everywhere. Reads no values of x, only its shape. */
void pith_multiply_transposed(const pith_kernels *kernels, const pith_backward *job, span units,
                              float *scratch);

#endif
