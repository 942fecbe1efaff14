/* A layer's products on a small tile of rows: whole, on the calling thread, by the cheaper route.
 */
#ifndef PITH_KERNELS_ROUTES_H
#define PITH_KERNELS_ROUTES_H

#include "kernels/panels.h"

/* Counts x's non-zeros and finds its pattern, unless skipping is unlikely to pay in a product with
 * `matrix`. Then it returns SIZE_MAX, at which no route skips. */
size_t pith_count_nonzeros(const pith_kernels *kernels, const pith_operand *x, bool has_zeros,
                           const pith_matrix *matrix);

void pith_multiply_whole(const pith_kernels *kernels, pith_forward job, size_t nonzeros);

/* Adds to the matrix's gradient, if it has one. Any dx is multiplied by the derivative of the
 * activation that made x; its padding is left as it is, or zeroed. */
void pith_whole_gradients(const pith_kernels *kernels, const pith_backward *job, size_t nonzeros,
                          pith_activation activation, float *scratch);

/* In floats, for up to `rows` rows. */
size_t pith_whole_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                          bool with_dx);

#endif
