/* Measures this machine's multiply-add peak, and where skipping zeros stops paying. */
#include "kernels/panels.h"
#include "os/clock.h"
#include "os/memory.h"

#include <math.h>

double pith_measure_peak(const pith_kernels *kernels)
{
    double best = 0;
    for (double begin = pith_seconds(), now = begin; pith_has_clock() && now - begin < 0.1;) {
        double before = now, operations = kernels->saturate(50000);
        now = pith_seconds();
        best = fmax(best, operations / (now - before));
    }
    return best * 1e-9;
}

enum { ROWS = 128, DEPTH = 400, WIDTH = 784, WEIGHTS = DEPTH * WIDTH };

/* One layer's training step. */
typedef struct trial {
    float weights[WEIGHTS], mean[WEIGHTS], square[WEIGHTS], scratch[WEIGHTS];
    float x[ROWS * DEPTH], dx[ROWS * DEPTH], y[ROWS * WIDTH];
    uint64_t by_row[ROWS * DEPTH / 32], by_column[ROWS * DEPTH / 32];
} trial;

static double best_seconds(const pith_kernels *kernels, trial *t, bool skipping)
{
    const pith_matrix matrix = {.depth = DEPTH,
                                .width = WIDTH,
                                .panels = pith_cut_panels(kernels, WIDTH),
                                .trained = {t->weights, t->mean, t->square}};
    const pith_operand x = {t->x, ROWS, DEPTH, DEPTH, {t->by_row, t->by_column}};
    const pith_adam_step still = pith_adam_factors(&(pith_adam_args){0, 0.9, 0.999, 1e-8, 0, 1});
    const pith_forward forward = {skipping, &matrix, x, NULL, 0, PITH_LINEAR, t->y, WIDTH};
    const pith_backward backward = {&matrix, x,      {.values = t->y, .stride = WIDTH},
                                    t->dx,   &still, ROWS};
    const span rows = {0, ROWS}, units = {0, DEPTH}, panels = {0, matrix.panels.count};
    double best = INFINITY;
    for (double begin = pith_seconds(), now = begin; now - begin < 0.04;) {
        double before = now;
        if (skipping)
            pith_find_pattern(kernels, &x, (span){0, pith_pattern_squares(&x)});
        pith_multiply(kernels, &forward, rows, panels);
        if (skipping) {
            pith_sparse_x_gradients(kernels, &backward, units, t->scratch);
        } else {
            pith_dense_dx(kernels, &backward, rows, units, t->scratch);
            pith_dense_gradient(kernels, &backward, units, panels, t->scratch);
        }
        now = pith_seconds();
        best = fmin(best, now - before);
    }
    return best;
}

double pith_measure_break_even(const pith_kernels *kernels)
{
    trial *t = pith_has_clock() ? pith_allocate_large(sizeof *t) : NULL;
    if (!t)
        return -1;
    kernels->uniform((pith_noise){0}, 0, t->weights, WEIGHTS);
    kernels->uniform((pith_noise){0}, 0, t->mean, WEIGHTS);
    kernels->uniform((pith_noise){0}, 0, t->square, WEIGHTS);
    double low = 0, high = 1;
    for (int halving = 0; halving < 6; halving++) {
        double density = (low + high) / 2;
        kernels->uniform((pith_noise){.seed = 1}, 0, t->x, COUNT_OF(t->x));
        kernels->drop((pith_noise){.seed = 2}, 0, (float)(1 - density),
                      pith_one_row(t->x, COUNT_OF(t->x)));
        if (best_seconds(kernels, t, true) < best_seconds(kernels, t, false))
            low = density;
        else
            high = density;
    }
    pith_free_large(t);
    return (low + high) / 2;
}
