/* From each draw's loss and each unit's KL to the objective and its weights. */
#include "train/train.h"

#include <math.h>
#include <string.h>

/* The ELBO with beta and free bits. Returns its KL term. */
static double weigh_evenly(pith_pass *pass, double beta, double kl)
{
    const pith_context *c = pass->context;
    const double free_nats = pass->config->free_bits * (double)pass->rows;
    const size_t units = pass->config->latent;
    double term = 0;
    for (size_t unit = 0; unit < units; unit++) {
        /* An estimated KL belongs to the whole code, so the units pool their free bits. */
        const double own = c->ratio_terms ? kl / (double)units : c->batch_kl[unit];
        bool charged = free_nats == 0 || own > free_nats;
        term += charged ? own : free_nats;
        c->kl_weight[unit] = charged ? (float)beta : 0;
    }
    for (size_t at = 0; at < pass->rows * pass->draws; at++)
        c->row_weight[at] = 1 / (float)pass->draws;
    return beta * term;
}

/* The importance-weighted bound, whose gradient weighs each draw by its share of the likelihood. */
static double weigh_by_importance(pith_pass *pass, double beta)
{
    const pith_context *c = pass->context;
    const size_t count = pass->rows * pass->draws;
    double bound = 0;
    for (size_t row = 0; row < pass->rows; row++) {
        double least = INFINITY, sum = 0;
        for (size_t at = row; at < count; at += pass->rows)
            least = fmin(least, c->row_loss[at] + beta * c->log_ratio[at]);
        for (size_t at = row; at < count; at += pass->rows) {
            c->row_weight[at] = expf((float)(least - c->row_loss[at] - beta * c->log_ratio[at]));
            sum += c->row_weight[at];
        }
        for (size_t at = row; at < count; at += pass->rows)
            c->row_weight[at] /= (float)sum;
        bound += least - log(sum / (double)pass->draws);
    }
    memset(c->kl_weight, 0, pass->config->latent * sizeof *c->kl_weight);
    pass->ratio_weight = (float)beta;
    return bound;
}

pith_losses pith_weigh_objective(pith_pass *pass, double beta)
{
    const pith_context *c = pass->context;
    const size_t units = pass->config->latent;
    pith_losses sums = {0};
    for (size_t at = 0; at < pass->rows * pass->draws; at++)
        sums.reconstruction += c->row_loss[at];
    sums.reconstruction /= (double)pass->draws;

    /* Each unit's KL, summed over the rows: a row of ones times the matrix. */
    static const float one = 1;
    pith_gemm(pass->kernels, &(pith_gemm_args){.m = 1,
                                               .n = units,
                                               .k = pass->rows,
                                               .a = &one,
                                               .transpose_a = true,
                                               .b = c->kl,
                                               .b_stride = units,
                                               .c = c->batch_kl,
                                               .activation = PITH_LINEAR});
    for (size_t unit = 0; unit < units; unit++)
        sums.kl += c->batch_kl[unit];
    sums.loss = sums.reconstruction + sums.kl;
    sums.objective = pass->config->iwae ? weigh_by_importance(pass, beta)
                                        : sums.reconstruction + weigh_evenly(pass, beta, sums.kl);
    sums.objective += pass->penalty;
    return sums;
}
