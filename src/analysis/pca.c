/* The two leading principal components. A VAE's codes have nearly equal variance in every
 * direction, where power iteration crawls, so each axis is found by conjugate gradients on the
 * Rayleigh quotient. */
#include "analysis/points.h"
#include "analysis/pool.h"
#include "analysis/random.h"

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

/* Turns the unit vector `axis` to the matrix's leading eigenvector and returns the eigenvalue.
 * `scratch` is [3][d]. */
static double leading_axis(const double *matrix, size_t d, double total, double *axis,
                           double *scratch)
{
    double *residual = scratch, *direction = scratch + d, *image = scratch + 2 * d;
    double variance = 0, last_square = INFINITY;
    for (int step = 0; step < MAX_STEPS; step++) {
        multiply(matrix, axis, residual, d);
        variance = dot(axis, residual, d);
        combine(residual, 1, axis, -variance, d);
        double square = dot(residual, residual, d);
        if (sqrt(square) <= TOLERANCE * total)
            break;
        /* Restarts keep the directions conjugate on a surface that is not quadratic. */
        combine(direction, step % 50 ? square / last_square : 0, residual, 1, d);
        combine(direction, 1, axis, -dot(direction, axis, d), d);
        last_square = square;

        /* The best turn in the plane of the axis and the direction. */
        double length = sqrt(dot(direction, direction, d));
        multiply(matrix, direction, image, d);
        double across = dot(direction, image, d) / (length * length);
        double angle = atan2(2 * dot(axis, image, d) / length, variance - across) / 2;
        combine(axis, cos(angle), direction, sin(angle) / length, d);
        combine(axis, 1 / sqrt(dot(axis, axis, d)), direction, 0, d);
    }
    return variance;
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

pith_status pith_pca(const float *points, size_t rows, size_t dimensions, float *xy,
                     double *explained, pith_error *error)
{
    point_set set = {points, rows, dimensions};
    PITH_TRY(pith_points_check(set, error));
    size_t d = dimensions;
    double *covariance = calloc((d + 5) * d, sizeof *covariance);
    if (!covariance)
        return PITH_OUT_OF_MEMORY(error);
    double *mean = covariance + d * d, *axis = mean + d, *scratch = axis + d, total = 0;
    pith_points_moments(set, NULL, mean, covariance, scratch);
    for (size_t i = 0; i < d; i++)
        total += covariance[i * d + i];

    random_source random = {0, RANDOM_PCA, 0};
    for (size_t component = 0; component < 2; component++) {
        for (size_t i = 0; i < d; i++)
            axis[i] = pith_draw_normal(&random);
        combine(axis, 1 / sqrt(dot(axis, axis, d)), mean, 0, d);
        double variance = leading_axis(covariance, d, total, axis, scratch);
        bool flat = variance <= TOLERANCE * total; /* then any axis would do, so take none */
        combine(axis, !flat, mean, 0, d);
        project(set, mean, axis, xy + component);
        if (explained)
            explained[component] = flat ? 0 : variance / total;
        for (size_t i = 0; i < d; i++)
            combine(covariance + i * d, 1, axis, -variance * axis[i], d);
    }
    free(covariance);
    return PITH_OK;
}
