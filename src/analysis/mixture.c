/* A Gaussian mixture as a distribution: checking it, factoring it and drawing from it. */
#include "analysis/mixture.h"

#include "analysis/random.h"

#include <math.h>

void pith_mixture_free(pith_mixture *mixture)
{
    if (mixture) {
        free(mixture->weights); /* the other arrays lie in the same block */
        *mixture = (pith_mixture){0};
    }
}

pith_status pith_mixture_check(const pith_mixture *mixture, pith_error *error)
{
    size_t count = mixture->components, d = mixture->dimensions;
    if (count == 0 || count > PITH_MAX_COMPONENTS || d == 0 || d > PITH_MAX_DIMENSIONS ||
        !mixture->weights || !mixture->means || !mixture->covariances)
        return PITH_FAIL(error, PITH_INVALID,
                         "the mixture has %zu components in %zu dimensions; it takes 1 to %d in 1 "
                         "to %d, with their weights, means and covariances",
                         count, d, PITH_MAX_COMPONENTS, PITH_MAX_DIMENSIONS);
    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += mixture->weights[k] >= 0 ? mixture->weights[k] : NAN;
    if (!(fabs(total - 1) < 1e-6))
        return PITH_FAIL(error, PITH_INVALID, "the mixture's weights are not shares that sum to 1");
    for (size_t i = 0; i < count * d; i++)
        if (!isfinite(mixture->means[i]))
            return PITH_FAIL(error, PITH_INVALID, "the mean of component %zu is not finite", i / d);
    return PITH_OK;
}

/* Line `i` of the Cholesky factor, given the earlier ones. False if there is no such factor. */
static bool cholesky_line(const double *matrix, size_t d, size_t i, double *factor)
{
    for (size_t j = 0; j <= i; j++) {
        double rest = matrix[i * d + j];
        for (size_t k = 0; k < j; k++)
            rest -= factor[i * d + k] * factor[j * d + k];
        if (!isfinite(rest) || (i == j && rest <= 0))
            return false;
        factor[i * d + j] = i == j ? sqrt(rest) : rest / factor[j * d + j];
    }
    return true;
}

pith_status pith_mixture_factor(const pith_mixture *mixture, const pith_analysis_options *options,
                                double *factors, pith_error *error)
{
    size_t d = mixture->dimensions;
    for (size_t k = 0; k < mixture->components; k++)
        for (size_t i = 0; i < d; i++) {
            if (!cholesky_line(mixture->covariances + k * d * d, d, i, factors + k * d * d))
                return PITH_FAIL(error, PITH_INVALID,
                                 "the covariance of component %zu is not positive definite", k);
            PITH_TRY(check_cancelled_after(k * d + i, d * d, options, error));
        }
    return PITH_OK;
}

pith_status pith_mixture_draw(const pith_mixture *mixture, size_t rows,
                              const pith_analysis_options *options, float *points,
                              pith_error *error)
{
    PITH_TRY(pith_mixture_check(mixture, error));
    size_t d = mixture->dimensions;
    memory_pool pool = {0};
    double *factors = pool_take(&pool, mixture->components, d * d * sizeof *factors);
    double *noise = pool_take(&pool, d, sizeof *noise);
    pith_status status = pool.failed ? PITH_OUT_OF_MEMORY(error)
                                     : pith_mixture_factor(mixture, options, factors, error);
    random_source random = {options->seed, RANDOM_MIXTURE, 0};
    for (size_t row = 0; status == PITH_OK && row < rows; row++) {
        size_t k = pith_draw_weighted(&random, mixture->weights, mixture->components);
        for (size_t i = 0; i < d; i++) {
            noise[i] = pith_draw_normal(&random);
            double value = mixture->means[k * d + i];
            for (size_t j = 0; j <= i; j++)
                value += factors[(k * d + i) * d + j] * noise[j];
            points[row * d + i] = (float)value;
        }
        status = check_cancelled_after(row, d * d, options, error);
    }
    pool_release(&pool);
    return status;
}

pith_status pith_mixture_sample(const pith_mixture *mixture, size_t rows, uint64_t seed,
                                float *points, pith_error *error)
{
    return pith_mixture_draw(mixture, rows, &(pith_analysis_options){.seed = seed}, points, error);
}
