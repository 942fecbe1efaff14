/* Gradient clipping by the norm of all trained parameters' gradients together. */
#include "graph/share.h"
#include "train/train.h"

#include <math.h>

enum {
    PARTS = 32, /* of a parameter. Threads take whole parts, so the sum does not depend on them */
    LANES = 256 /* running sums in a part */
};

typedef struct squares {
    const float *gradient;
    size_t count;
    double sums[PARTS];
} squares;

static double sum_squares(const pith_kernels *kernels, const float *values, size_t count)
{
    float lanes[LANES] = {0};
    for (size_t at = 0; at < count; at += LANES)
        kernels->add_product(values + at, values + at, lanes, min_size(count - at, LANES));
    double sum = 0;
    for (size_t lane = 0; lane < min_size(count, LANES); lane++)
        sum += lanes[lane];
    return sum;
}

static void sum_parts(void *context, pith_pass *pass, span parts, unsigned worker)
{
    (void)worker;
    squares *s = context;
    const size_t size = round_up(div_up(s->count, PARTS), (size_t)16 * LANES);
    for (size_t part = parts.first; part < parts.first + parts.count; part++) {
        const size_t at = part * size;
        if (at < s->count)
            s->sums[part] =
                sum_squares(pass->kernels, s->gradient + at, min_size(s->count - at, size));
    }
}

float pith_clipping_factor(const pith_model *model, pith_pass *pass)
{
    if (pass->config->clip_norm == 0)
        return 1;
    double sum = 0;
    for (pith_id id = 0; id < pass->graph->parameter_count; id++) {
        /* A matrix's padding has no gradient, so it adds nothing. */
        squares s = {.gradient = model->trainer->slots[id].gradient,
                     .count = pith_matrix_floats(&model->weights->matrices[id])};
        if (!s.gradient)
            continue;
        pith_share_out(pass, PARTS, 1, s.count / PARTS * PITH_COST_COPY, sum_parts, &s);
        for (size_t part = 0; part < PARTS; part++)
            sum += s.sums[part];
    }
    /* The gradient is summed over the rows, and the limit is for their mean. 1e-6 is PyTorch's. */
    return (float)fmin(pass->config->clip_norm / (sqrt(sum) / (double)pass->rows + 1e-6), 1);
}
