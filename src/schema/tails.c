/* A model learns the few anomalies among its training rows well enough to find their like ordinary.
 * Their values stay in the columns' tails, though, so a score charges for that. The charge is
 * bounded, or else a heavy tail or a rare state would lift the threshold past real faults. */
#include "schema/scales.h"

#include <math.h>

/* A cell costs NATS times the square of its depth in a tail. Depth is counted in spreads of the
 * column's middle. The first two are free, so that a normal column's own tail costs next to nothing
 * and cannot drown a broken relation between columns. */
#define NATS 30.0F
#define FREE_DEPTH 2.0F
#define NORMAL_SPAN 3.29F /* deviations between a normal distribution's two tails */
#define LEAST_SPREAD 0.3F /* for a column that is mostly one value */

/* 0 for a missing cell. */
static float cell_cost(const pith_scales *scales, size_t feature, float value)
{
    const float low = scales->tail_low[feature], high = scales->tail_high[feature];
    if (!(value < low || value > high))
        return 0;
    const float spread = fmaxf((high - low) / NORMAL_SPAN, LEAST_SPREAD);
    const float depth = (value < low ? low - value : value - high) / spread - FREE_DEPTH;
    return depth > 0 ? NATS * depth * depth : 0;
}

double pith_tail_cost(const pith_scales *scales, const float *values, size_t features, double most,
                      float *costs)
{
    if (!scales->robust || most == 0)
        return 0;
    double sum = 0;
    for (size_t j = 0; j < features; j++)
        sum += cell_cost(scales, j, values[j]);
    const double limit = most * (double)features, share = limit / (limit + sum);
    for (size_t j = 0; costs && j < features; j++)
        costs[j] += (float)(share * cell_cost(scales, j, values[j]));
    return share * sum;
}
