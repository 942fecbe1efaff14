#include "analysis/points.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

pith_status pith_points_check(point_set points, pith_error *error)
{
    if (!points.values || points.rows == 0 || points.rows > PITH_MAX_POINTS)
        return PITH_FAIL(error, PITH_INVALID, "there are %zu points; it takes 1 to %u",
                         points.values ? points.rows : 0, PITH_MAX_POINTS);
    if (points.dimensions == 0 || points.dimensions > PITH_MAX_DIMENSIONS)
        return PITH_FAIL(error, PITH_INVALID, "the points have %zu dimensions; it takes 1 to %d",
                         points.dimensions, PITH_MAX_DIMENSIONS);
    for (size_t i = 0; i < points.rows * points.dimensions; i++)
        if (!isfinite(points.values[i]))
            return PITH_FAIL(error, PITH_BAD_DATA, "point %zu is not finite in dimension %zu",
                             i / points.dimensions, i % points.dimensions);
    return PITH_OK;
}

double pith_points_mean(point_set points, const double *weights, double *mean)
{
    size_t d = points.dimensions;
    double total = 0;
    for (size_t row = 0; row < points.rows; row++)
        total += weights ? weights[row] : 1;
    if (total == 0)
        return 0;
    memset(mean, 0, d * sizeof *mean);
    for (size_t row = 0; row < points.rows; row++) {
        double weight = weights ? weights[row] : 1;
        for (size_t i = 0; weight > 0 && i < d; i++)
            mean[i] += weight * point_at(points, row)[i];
    }
    for (size_t i = 0; i < d; i++)
        mean[i] /= total;
    return total;
}

void pith_points_add_covariance(point_set points, span rows, const double *weights, double total,
                                const double *mean, double *covariance, double *scratch)
{
    size_t d = points.dimensions, end = rows.first + rows.count;
    if (rows.first == 0)
        memset(covariance, 0, d * d * sizeof *covariance);
    for (size_t row = rows.first; row < end; row++) {
        double share = (weights ? weights[row] : 1) / total;
        for (size_t i = 0; share > 0 && i < d; i++) {
            scratch[i] = point_at(points, row)[i] - mean[i];
            double scaled = share * scratch[i];
            for (size_t j = 0; j <= i; j++)
                covariance[i * d + j] += scaled * scratch[j];
        }
    }
    for (size_t i = 0; end == points.rows && i < d; i++)
        for (size_t j = 0; j < i; j++)
            covariance[j * d + i] = covariance[i * d + j];
}

double pith_points_variance(point_set points, const double *mean)
{
    double sum = 0;
    for (size_t row = 0; row < points.rows; row++)
        sum += point_distance(point_at(points, row), mean, points.dimensions);
    return sum / (double)points.rows;
}
