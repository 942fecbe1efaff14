/* The element-wise kernels of pith/kernels.h. */
#include "cpu.h"
#include "kernels/table.h"

#include <math.h>

void pith_exp(const pith_kernels *kernels, const float *x, float *y, size_t count)
{
    kernels->exp(x, y, count);
}

void pith_sigmoid(const pith_kernels *kernels, const float *x, float *y, size_t count)
{
    kernels->activate(PITH_SIGMOID, x, y, count);
}

float pith_bernoulli_loss(const pith_kernels *kernels, const float *logits, const float *targets,
                          float *gradient, size_t count)
{
    return kernels->bernoulli_loss(logits, targets, 1, gradient, NULL, count);
}

pith_adam_step pith_adam_factors(const pith_adam_args *args)
{
    double step = (double)args->step;
    return (pith_adam_step){
        .mean_rate = (float)(1 - args->beta1),
        .square_keep = (float)args->beta2,
        .square_rate = (float)(1 - args->beta2),
        .keep = (float)(1 - args->lr * args->weight_decay),
        .step_size = (float)(args->lr / (1 - pow(args->beta1, step))),
        .root_scale = (float)(1 / sqrt(1 - pow(args->beta2, step))),
        .epsilon = (float)args->epsilon,
    };
}

void pith_adam(const pith_kernels *kernels, const pith_adam_args *args, float *weights, float *mean,
               float *square, const float *gradient, size_t count)
{
    uint64_t mode = pith_cpu_enter_fast_mode();
    pith_adam_step step = pith_adam_factors(args);
    kernels->adam(&step, (pith_trainable){weights, mean, square}, gradient, count);
    pith_cpu_restore_mode(mode);
}

double pith_break_even(const pith_kernels *kernels) { return kernels->break_even; }
