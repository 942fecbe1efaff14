/* From each draw's loss and each unit's KL to the objective and its weights. */
#include "train/train.h"

#include <math.h>
#include <string.h>

/* The ELBO with beta and free bits. Returns its KL term. */
static double weigh_evenly(pith_pass *pass, double beta)
{
    const pith_graph *g = pass->graph;
    const double free_nats = pass->config->free_bits * (double)pass->rows;
    double term = 0;
    for (size_t unit = 0; unit < pass->config->latent; unit++) {
        bool charged = free_nats == 0 || g->kl_weight[unit] > free_nats;
        term += charged ? g->kl_weight[unit] : free_nats;
        g->kl_weight[unit] = charged ? (float)beta : 0;
    }
    for (size_t at = 0; at < pass->rows * pass->draws; at++)
        g->row_weight[at] = 1 / (float)pass->draws;
    return beta * term;
}

/* The importance-weighted bound, whose gradient weighs each draw by its share of the likelihood. */
static double weigh_by_importance(pith_pass *pass, double beta)
{
    const pith_graph *g = pass->graph;
    const size_t count = pass->rows * pass->draws;
    double bound = 0;
    for (size_t row = 0; row < pass->rows; row++) {
        double least = INFINITY, sum = 0;
        for (size_t at = row; at < count; at += pass->rows)
            least = fmin(least, g->row_loss[at] + beta * g->log_ratio[at]);
        for (size_t at = row; at < count; at += pass->rows) {
            g->row_weight[at] = expf((float)(least - g->row_loss[at] - beta * g->log_ratio[at]));
            sum += g->row_weight[at];
        }
        for (size_t at = row; at < count; at += pass->rows)
            g->row_weight[at] /= (float)sum;
        bound += least - log(sum / (double)pass->draws);
    }
    memset(g->kl_weight, 0, pass->config->latent * sizeof *g->kl_weight);
    pass->ratio_weight = (float)beta;
    return bound;
}

pith_losses pith_weigh_objective(pith_pass *pass, double beta)
{
    const pith_graph *g = pass->graph;
    const size_t units = pass->config->latent;
    pith_losses sums = {0};
    for (size_t at = 0; at < pass->rows * pass->draws; at++)
        sums.reconstruction += g->row_loss[at];
    sums.reconstruction /= (double)pass->draws;

    /* Until it is weighed, kl_weight holds each unit's KL, summed over the rows. */
    static const float one = 1;
    pith_gemm(pass->kernels, &(pith_gemm_args){.m = 1,
                                               .n = units,
                                               .k = pass->rows,
                                               .a = &one,
                                               .transpose_a = true,
                                               .b = g->kl,
                                               .b_stride = units,
                                               .c = g->kl_weight,
                                               .activation = PITH_LINEAR});
    for (size_t unit = 0; unit < units; unit++)
        sums.kl += g->kl_weight[unit];
    sums.loss = sums.reconstruction + sums.kl;
    sums.objective = pass->config->iwae ? weigh_by_importance(pass, beta)
                                        : sums.reconstruction + weigh_evenly(pass, beta);
    return sums;
}
