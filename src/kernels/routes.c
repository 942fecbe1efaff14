#include "kernels/routes.h"

size_t pith_count_nonzeros(const pith_kernels *kernels, const pith_operand *x, bool has_zeros,
                           const pith_matrix *matrix)
{
    if (!has_zeros || pith_skipping_cost(kernels, x, x->rows * x->columns / 4, matrix->width) >= 1)
        return SIZE_MAX;
    return pith_find_pattern(kernels, x, (span){0, pith_pattern_squares(x)});
}

void pith_multiply_whole(const pith_kernels *kernels, pith_forward job, size_t nonzeros)
{
    job.sparse =
        nonzeros < SIZE_MAX && pith_skipping_cost(kernels, &job.x, nonzeros, job.matrix->width) < 1;
    pith_multiply(kernels, &job, (span){0, job.x.rows}, (span){0, job.matrix->panels.count});
}

void pith_whole_gradients(const pith_kernels *kernels, const pith_backward *job, size_t nonzeros,
                          pith_activation activation, float *scratch)
{
    const pith_matrix *matrix = job->matrix;
    const pith_operand *x = &job->x;
    const span units = {0, matrix->depth};
    if (matrix->gradient && nonzeros < SIZE_MAX &&
        pith_listing_cost(kernels, x, nonzeros, matrix->width, job->dx != NULL) < 1) {
        pith_sparse_x_gradients(kernels, job, units, scratch);
        return;
    }
    if (matrix->gradient)
        pith_dense_gradient(kernels, job, units, (span){0, matrix->panels.count}, scratch);
    if (job->dx) {
        pith_dense_dx(kernels, job, (span){0, x->rows}, units, scratch);
        kernels->chain(activation, x->values, job->dx, x->rows * x->stride);
    }
}

size_t pith_whole_scratch(const pith_kernels *kernels, const pith_matrix *matrix, size_t rows,
                          bool with_dx)
{
    return max_size(pith_dense_scratch(kernels, matrix),
                    pith_sparse_x_scratch(kernels, matrix, rows, with_dx));
}
