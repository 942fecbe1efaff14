#include "analysis/random.h"

#include "base/sizes.h"
#include "kernels/philox.h"
#include "pith/analysis.h"

#include <math.h>

enum { ANALYSIS_PURPOSE = 255 }; /* apart from the streams that models draw from */

double pith_draw_uniform(random_source *source)
{
    pith_noise stream = {source->seed, source->use, ANALYSIS_PURPOSE};
    uint64_t place = source->drawn++;
    philox4x32_ctr_t bits = pith_random_bits(stream, (uint32_t)(place >> 32), (uint32_t)place);
    return (double)((uint64_t)bits.v[0] << 21 | bits.v[1] >> 11) * 0x1p-53;
}

double pith_draw_normal(random_source *source)
{
    double radius = sqrt(-2 * log(1 - pith_draw_uniform(source)));
    return radius * cos(2 * M_PI * pith_draw_uniform(source));
}

size_t pith_draw_below(random_source *source, size_t limit)
{
    return (size_t)(pith_draw_uniform(source) * (double)limit);
}

size_t pith_draw_weighted(random_source *source, const double *weights, size_t count)
{
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    double mark = pith_draw_uniform(source) * total;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
        if (mark < sum)
            return i;
    }
    return 0;
}

pith_data pith_subsample(const pith_data *data, size_t most, uint64_t seed, size_t *indices)
{
    pith_data view = *data;
    view.rows = min_size(data->rows, most);
    view.select = indices;
    random_source source = {seed, RANDOM_SUBSAMPLE, 0};
    for (size_t i = 0; i < view.rows; i++) {
        /* Scaled cuts spread the longer stretches evenly, so that sorted data is sampled fairly. */
        size_t first = (size_t)((uint64_t)i * data->rows / view.rows);
        size_t end = (size_t)((uint64_t)(i + 1) * data->rows / view.rows);
        size_t row = first + pith_draw_below(&source, end - first);
        indices[i] = data->select ? data->select[row] : row;
    }
    return view;
}
