/* Sets of points, such as a data set's codes, and their moments. */
#ifndef PITH_ANALYSIS_POINTS_H
#define PITH_ANALYSIS_POINTS_H

#include "base/sizes.h"
#include "pith/analysis.h"

typedef struct point_set {
    const float *values; /* [rows][dimensions] */
    size_t rows, dimensions;
} point_set;

static inline const float *point_at(point_set points, size_t row)
{
    return points.values + row * points.dimensions;
}

/* Squared. */
static inline double point_distance(const float *point, const double *centre, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += (point[i] - centre[i]) * (point[i] - centre[i]);
    return sum;
}

/* Refuses an empty set, one past the limits, and a value that is not finite. */
pith_status pith_points_check(point_set points, pith_error *error);

/* The mean of the rows, each counted weights[row] times (once, if NULL). Returns the total weight;
 * if that is 0, nothing is written. */
double pith_points_mean(point_set points, const double *weights, double *mean);

/* Adds the part of the covariance[dimensions][dimensions] that `rows` make, given the mean and
 * `total` weight of all rows. Row 0 starts it afresh, and the last row completes it. `scratch` is
 * [dimensions]. */
void pith_points_add_covariance(point_set points, span rows, const double *weights, double total,
                                const double *mean, double *covariance, double *scratch);

/* The sum of the variances along each dimension. */
double pith_points_variance(point_set points, const double *mean);

#endif
