/* The two leading principal components. A VAE's codes have nearly equal variance in every
 * direction, where power iteration crawls, so each axis is found by conjugate gradients on the
 * Rayleigh quotient. */
#include "analysis/pca.h"

#include "analysis/cancel.h"
#include "analysis/random.h"
#include "base/pool.h"

#include <math.h>

enum { MAX_STEPS = 2000 };
#define TOLERANCE 1e-11 /* of the residual, as a share of the total variance */

static double dot(const double *a, const double *b, size_t d)
{
    double sum = 0;
    for (size_t i = 0; i < d; i++)
        sum += a[i] * b[i];
    return sum;
}

static void combine(double *a, double a_share, const double *b, double b_share, size_t d)
{
    for (size_t i = 0; i < d; i++)
        a[i] = a_share * a[i] + b_share * b[i];
}

static void multiply(const double *matrix, const double *x, double *product, size_t d)
{
    for (size_t i = 0; i < d; i++)
        product[i] = dot(matrix + i * d, x, d);
}

typedef struct eigenproblem {
    size_t d;
    double *matrix;  /* [d][d] */
    double total;    /* its trace, before any axis was taken out */
    double *scratch; /* [3][d] */
    const pith_analysis_options *options;
    pith_error *error;
} eigenproblem;

/* Rotates the unit vector `axis` to the matrix's leading eigenvector. */
static pith_status leading_axis(const eigenproblem *p, double *axis, double *eigenvalue)
{
    size_t d = p->d;
    double *residual = p->scratch, *direction = p->scratch + d, *image = p->scratch + 2 * d;
    double variance = 0, last_square = INFINITY;
    for (size_t step = 0; step < MAX_STEPS; step++) {
        PITH_TRY(check_cancelled_after(step, 2 * d * d, p->options, p->error));
        multiply(p->matrix, axis, residual, d);
        variance = dot(axis, residual, d);
        combine(residual, 1, axis, -variance, d);
        double square = dot(residual, residual, d);
        if (sqrt(square) <= TOLERANCE * p->total)
            break;
        /* Restarts keep the directions conjugate on a surface that is not quadratic. */
        combine(direction, step % 50 ? square / last_square : 0, residual, 1, d);
        combine(direction, 1, axis, -dot(direction, axis, d), d);
        last_square = square;

        /* The best rotation in the plane of the axis and the direction. */
        double length = sqrt(dot(direction, direction, d));
        multiply(p->matrix, direction, image, d);
        double across = dot(direction, image, d) / (length * length);
        double angle = atan2(2 * dot(axis, image, d) / length, variance - across) / 2;
        combine(axis, cos(angle), direction, sin(angle) / length, d);
        combine(axis, 1 / sqrt(dot(axis, axis, d)), direction, 0, d);
    }
    *eigenvalue = variance;
    return PITH_OK;
}

/* Writes one coordinate of every point: its place along `axis`. */
static void project(point_set points, const double *mean, const double *axis, float *out)
{
    size_t largest = 0;
    for (size_t i = 1; i < points.dimensions; i++)
        largest = fabs(axis[i]) > fabs(axis[largest]) ? i : largest;
    for (size_t row = 0; row < points.rows; row++) {
        double sum = 0;
        for (size_t i = 0; i < points.dimensions; i++)
            sum += (point_at(points, row)[i] - mean[i]) * axis[i];
        out[2 * row] = (float)(axis[largest] < 0 ? -sum : sum);
    }
}

/* `memory` is [d + 5][d], and zeroed. */
static pith_status find_components(point_set points, const pith_analysis_options *options,
                                   double *memory, float *xy, double *explained, pith_error *error)
{
    size_t d = points.dimensions;
    double *mean = memory + d * d, *axis = mean + d;
    double rows = pith_points_mean(points, NULL, mean);
    eigenproblem p = {d, memory, pith_points_variance(points, mean), axis + d, options, error};
    for (size_t row = 0; row < points.rows; row++) {
        pith_points_add_covariance(points, (span){row, 1}, NULL, rows, mean, p.matrix, p.scratch);
        PITH_TRY(check_cancelled_after(row, d * d, options, error));
    }

    random_source random = {0, RANDOM_PCA, 0};
    for (size_t component = 0; component < 2; component++) {
        for (size_t i = 0; i < d; i++)
            axis[i] = pith_draw_normal(&random);
        combine(axis, 1 / sqrt(dot(axis, axis, d)), mean, 0, d);
        double variance;
        PITH_TRY(leading_axis(&p, axis, &variance));
        bool flat = variance <= TOLERANCE * p.total; /* then any axis would do, so take none */
        combine(axis, !flat, mean, 0, d);
        project(points, mean, axis, xy + component);
        if (explained)
            explained[component] = flat ? 0 : variance / p.total;
        for (size_t i = 0; i < d; i++)
            combine(p.matrix + i * d, 1, axis, -variance * axis[i], d);
    }
    return PITH_OK;
}

pith_status pith_principal_components(point_set points, const pith_analysis_options *options,
                                      float *xy, double *explained, pith_error *error)
{
    PITH_TRY(pith_points_check(points, error));
    double *memory = calloc((points.dimensions + 5) * points.dimensions, sizeof *memory);
    if (!memory)
        return PITH_OUT_OF_MEMORY(error);
    pith_status status = find_components(points, options, memory, xy, explained, error);
    free(memory);
    return status;
}

pith_status pith_pca(const float *points, size_t rows, size_t dimensions, float *xy,
                     double *explained, pith_error *error)
{
    return pith_principal_components((point_set){points, rows, dimensions}, NULL, xy, explained,
                                     error);
}
