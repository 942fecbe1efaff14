#include "base/pool.h"
#include "pith/analysis.h"

#include <math.h>

#define LEAST_SINE 1e-4 /* codes closer than this to one line have no plane to turn in */

void pith_interpolate_codes(const float *from, const float *to, size_t latent, size_t steps,
                            pith_path path, float *codes)
{
    double from_square = 0, to_square = 0, product = 0;
    for (size_t i = 0; i < latent; i++) {
        from_square += (double)from[i] * from[i];
        to_square += (double)to[i] * to[i];
        product += (double)from[i] * to[i];
    }
    double from_length = sqrt(from_square), to_length = sqrt(to_square);
    double angle = acos(product / (from_length * to_length)); /* NaN for a zero code */
    bool turns = path == PITH_PATH_SPHERICAL && sin(angle) > LEAST_SINE;

    for (size_t step = 0; step < steps; step++) {
        double t = steps > 1 ? (double)step / (double)(steps - 1) : 0;
        double from_share = 1 - t, to_share = t;
        if (turns) {
            double length = (1 - t) * from_length + t * to_length;
            from_share = sin((1 - t) * angle) / sin(angle) * (length / from_length);
            to_share = sin(t * angle) / sin(angle) * (length / to_length);
        }
        for (size_t i = 0; i < latent; i++)
            codes[step * latent + i] = (float)(from_share * from[i] + to_share * to[i]);
    }
}

pith_status pith_interpolate(pith_model *model, const pith_data *data, size_t from, size_t to,
                             size_t steps, pith_path path, float *out, pith_error *error)
{
    if (from >= data->rows || to >= data->rows)
        return PITH_FAIL(error, PITH_INVALID, "there is no row %zu: the %zu rows count from 0",
                         max_size(from, to), data->rows);
    if (steps < 2)
        return PITH_FAIL(error, PITH_INVALID, "steps is %zu; a path needs its two ends", steps);
    size_t ends[2] = {data->select ? data->select[from] : from,
                      data->select ? data->select[to] : to};
    pith_data pair = *data;
    pair.rows = 2;
    pair.select = ends;

    const pith_config *config = pith_get_config(model);
    size_t latent = config->latent;
    memory_pool pool = {0};
    float *means = pool_take(&pool, 2 * latent, sizeof *means);
    float *codes = pool_take(&pool, mul_sizes(steps, latent), sizeof *codes);
    int32_t *labels = pool_take(&pool, steps, sizeof *labels);
    pith_status status = means && codes && labels ? pith_encode(model, &pair, means, NULL, error)
                                                  : PITH_OUT_OF_MEMORY(error);
    if (status == PITH_OK) {
        pith_interpolate_codes(means, means + latent, latent, steps, path, codes);
        for (size_t step = 0; config->classes && step < steps; step++)
            labels[step] = data->labels[ends[step >= div_up(steps, 2)]];
        status = pith_decode(model, codes, config->classes ? labels : NULL, steps, out, error);
    }
    pool_release(&pool);
    return status;
}
