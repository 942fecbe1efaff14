/* Small data sets and models for the tests of analysis and reports. */
#ifndef PITH_TESTS_ANALYSIS_SYNTHETIC_H
#define PITH_TESTS_ANALYSIS_SYNTHETIC_H

#include "../core/support.h"
#include "pith/analysis.h"

enum { SPOT_SIDE = 8, SPOT_PIXELS = SPOT_SIDE * SPOT_SIDE };

/* Images of a soft spot at a normally distributed place; the label is its quadrant. */
pith_data spot_rows(size_t rows);

/* Images of the same size, in which each pixel is a coin toss. */
pith_data coin_rows(size_t rows);

/* points[rows][dimensions] in far-apart clusters; labels[rows], unless NULL, gets each one's. */
float *cluster_points(size_t rows, size_t dimensions, size_t clusters, int32_t *labels);

/* A small network that learns fast, changed by `settings`, and fitted. `test` may be NULL. */
pith_model *fitted_model(const pith_data *train, const pith_data *test, const char *settings);

double squared_distance(const float *a, const float *b, size_t dimensions);

#endif
