/* Distances from the median, in order, thin out smoothly however heavy their tail is: in a Pareto
 * tail of index xi, k * log(d[k] / d[k + 1]) is exponential with mean xi for the k-th largest. So
 * the largest few are outliers if a gap below them is far wider than the tail under it explains. */
#include "schema/outliers.h"

#include "base/sizes.h"

#include <math.h>

enum {
    LEVEL_GAP = 20,       /* the least gap among few levels, which have gaps by nature */
    GAP_SURPRISE = 6,     /* a true tail has such a gap with probability exp(-6) */
    LEAST_DEVIATIONS = 8, /* from the median, in root mean squares of the other distances */
};

static void sift_down(double *heap, size_t at, size_t count)
{
    double value = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= value)
            break;
        heap[at] = heap[child];
    }
    heap[at] = value;
}

void pith_sort(double *values, size_t count)
{
    for (size_t at = count / 2; at-- > 0;)
        sift_down(values, at, count);
    while (count > 1) {
        double largest = values[0];
        values[0] = values[--count];
        values[count] = largest;
        sift_down(values, 0, count);
    }
}

/* Hill's estimate of the tail's index, from the largest of the ascending distances[count]. */
static double tail_index(const double *distances, size_t count)
{
    size_t tail = min_size(max_size(count / 20, PITH_FEWEST_SCREENED), count - 1);
    while (tail > 0 && distances[count - 1 - tail] == 0)
        tail--;
    double sum = 0;
    for (size_t i = count - tail; i < count; i++)
        sum += log(distances[i] / distances[count - 1 - tail]);
    return tail ? sum / (double)tail : 0;
}

/* How far `outliers` values must lie, to be outliers beside the ascending distances[count]. */
static double reach(const double *distances, size_t count, size_t outliers, double least_gap)
{
    double largest = distances[count - 1], squares = 0;
    if (largest == 0)
        return INFINITY; /* nothing gives a scale */
    size_t levels = 1;
    for (size_t i = 0; i < count; i++) {
        squares += (distances[i] / largest) * (distances[i] / largest);
        levels += i && distances[i] != distances[i - 1];
    }
    double gap = levels <= min_size(PITH_FEW_LEVELS, count / 4) ? LEVEL_GAP : least_gap;
    gap = fmax(gap, exp(GAP_SURPRISE * tail_index(distances, count) / (double)outliers));
    return largest * fmax(gap, LEAST_DEVIATIONS * sqrt(squares / (double)count));
}

pith_fences pith_find_fences(double *sample, size_t count, pith_outlier_rule rule, size_t *outside)
{
    if (outside)
        *outside = 0;
    if (count < PITH_FEWEST_SCREENED)
        return (pith_fences){-INFINITY, INFINITY};
    const double median = sample[count / 2];
    double *distances = sample;
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(sample[i] - median);
    pith_sort(distances, count);

    /* Groups of outliers are peeled off from the top, each on its own evidence. Without any, the
     * limit is where a single one would start. */
    const size_t most = min_size((size_t)ceil(rule.most_share * (double)count), count / 2);
    size_t outliers = 0;
    double limit = reach(distances, count, 1, rule.least_gap);
    for (size_t k = 1; k <= most; k++) {
        const size_t kept = count - k;
        /* Where most values equal the median, the first few that differ give no scale. */
        const bool has_scale = distances[kept - min_size(k, PITH_FEWEST_SCREENED)] > 0;
        if (!has_scale || distances[kept] <= rule.least_gap * distances[kept - 1])
            continue;
        const double needed = reach(distances, kept, k - outliers, rule.least_gap);
        if (distances[kept] > needed) {
            outliers = k;
            limit = needed;
        }
    }
    if (outside)
        *outside = outliers;
    return (pith_fences){median - limit, median + limit};
}

bool pith_looks_like_code(double value)
{
    static const double extremes[] = {32767, 32768, 65535, 0x1p31 - 1, 0x1p31, 0x1p32 - 1};
    const double size = fabs(value);
    if (size < 99 || size > 1e30)
        return size > 1e30;
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        if (size == extremes[i])
            return true;
    /* All nines, with up to three of them after the point. The test is a float's, as data may be.
     */
    double power = 100;
    while (power < size)
        power *= 10;
    static const double steps[] = {1, 0.1, 0.01, 0.001};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (size != power && (float)size == (float)(power - steps[i]))
            return true;
    return false;
}
