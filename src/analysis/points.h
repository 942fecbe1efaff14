/* Sets of points, such as a data set's codes, and their moments. */
#ifndef PITH_ANALYSIS_POINTS_H
#define PITH_ANALYSIS_POINTS_H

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

/* mean[dimensions] and covariance[dimensions][dimensions] of the rows, each counted weights[row]
 * times (once, if NULL). Returns the total weight; if that is 0, nothing is written. `scratch` is
 * [dimensions]. */
double pith_points_moments(point_set points, const double *weights, double *mean,
                           double *covariance, double *scratch);

#endif
