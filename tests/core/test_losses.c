/* The likelihoods' kernels and the Gaussian posterior's. */
#include "guarded.h"

static float *targets_with_holes(size_t count)
{
    float *targets = guarded_uniform(count, 0, 1);
    for (size_t i = 0; i < count; i++)
        if (random_chance(0.4))
            targets[i] = random_chance(0.3) ? NAN : roundf(targets[i]);
    return targets;
}

static void check_bernoulli(const pith_kernels *kernels, size_t count)
{
    float reach =
        count % 3 ? 8 : 0.01F; /* near 0, the factors that share a logarithm are largest */
    const float *logits = guarded_uniform(count, -reach, reach),
                *targets = targets_with_holes(count);
    float *gradient = guarded_nans(count), *costs = guarded_uniform(count, 1, 1);
    float *in_place = guarded_copy(logits, count);
    float loss = kernels->bernoulli_loss(logits, targets, 0.5F, gradient, costs, count);
    ASSERT_NEAR(kernels->bernoulli_loss(logits, targets, 1, NULL, NULL, count), loss, 0);
    ASSERT_NEAR(pith_bernoulli_loss(kernels, in_place, targets, in_place, count), loss, 0);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double p = activated(PITH_SIGMOID, logits[i]), x = targets[i];
        double cost = isnan(x) ? 0 : -x * log(p) - (1 - x) * log(1 - p);
        ASSERT_CLOSE(costs[i], 1 + cost);
        ASSERT_CLOSE(in_place[i], isnan(x) ? 0 : p - x);
        ASSERT_CLOSE(gradient[i], in_place[i] / 2);
        total += cost;
    }
    ASSERT_NEAR(loss, total, 2e-6 * (1 + total));
}

Test(losses, bernoulli) { sweep_counts(check_bernoulli); }

Test(losses, bernoulli_is_exact_at_extreme_logits)
{
    /* logit, target, loss, gradient */
    static const float cases[][4] = {{-100, 1, 100, -1}, {100, 0, 100, 1},       {100, 1, 0, 0},
                                     {-100, 0, 0, 0},    {-1e30F, 1, 1e30F, -1}, {1e30F, 1, 0, 0}};
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            describe_case("%s, logit %g", pith_isa_name(isa), cases[i][0]);
            float gradient = NAN;
            ASSERT_CLOSE(pith_bernoulli_loss(kernels_of(isa), cases[i], cases[i] + 1, &gradient, 1),
                         cases[i][2]);
            ASSERT_CLOSE(gradient, cases[i][3]);
        }
        enum { MANY = 20000 };
        float *zeros = FLOATS(MANY);
        ASSERT_CLOSE(pith_bernoulli_loss(kernels_of(isa), zeros, zeros, FLOATS(MANY), MANY),
                     MANY * M_LN2);
    }
}

static void check_residuals(const pith_kernels *kernels, size_t count)
{
    for (int laplace = 0; laplace < 2; laplace++) {
        const pith_residual r = {guarded_uniform(count, 0.3F, 2), guarded_uniform(count, 0, 1),
                                 laplace, count};
        const float *targets = targets_with_holes(count);
        float *outputs = guarded_uniform(count, -1, 2);
        if (count && !isnan(targets[0]))
            outputs[0] = targets[0];
        float *gradient = guarded_copy(outputs, count), *costs = guarded_uniform(count, 1, 1);
        float *grad_log_scale = guarded_uniform(count, 1, 1);
        float loss = kernels->residual_loss(&r, outputs, targets, costs);
        ASSERT_NEAR(kernels->residual_loss(&r, outputs, targets, NULL), loss, 0);
        kernels->residual_gradient(&r, gradient, targets, 0.5F, grad_log_scale);
        double total = 0;
        for (size_t i = 0; i < count; i++) {
            bool seen = !isnan(targets[i]);
            double u = seen ? ((double)outputs[i] - targets[i]) * r.inverse_scale[i] : 0;
            double cost = seen * (r.constant[i] + (laplace ? fabs(u) : u * u / 2));
            double grad_u = laplace ? (u > 0) - (u < 0) : u;
            ASSERT_CLOSE(costs[i], 1 + cost);
            ASSERT_CLOSE(gradient[i], 0.5 * grad_u * r.inverse_scale[i]);
            ASSERT_CLOSE(grad_log_scale[i], 1 + seen * 0.5 * (1 - grad_u * u));
            total += cost;
        }
        ASSERT_NEAR(loss, total, 1e-5 * total);
    }
}

Test(losses, gaussian_and_laplace) { sweep_counts(check_residuals); }

static pith_posterior random_posterior(size_t count)
{
    return (pith_posterior){guarded_uniform(count, -2, 2), guarded_uniform(count, -6, 1.5F),
                            guarded_nans(count), count};
}

static void check_divergence(const pith_kernels *kernels, size_t count)
{
    pith_posterior q = random_posterior(count);
    if (count)
        ((float *)q.log_variance)[count / 2] = count % 2 ? 200 : 12.5F;
    const float *weights = guarded_uniform(count, 0, 2);
    float *kl = guarded_nans(count), *grad_mu = guarded_nans(count);
    float *grad_log_variance = guarded_nans(count);
    kernels->kl(&q, kl);
    kernels->kl_gradient(&q, weights, grad_mu, grad_log_variance);
    for (size_t i = 0; i < count; i++) {
        double mean = q.mean[i], log_variance = q.log_variance[i];
        double exact = fmin(log_variance, PITH_LOG_VARIANCE_CAP);
        double variance = exp(exact) * (1 + log_variance - exact);
        ASSERT_CLOSE(q.sigma[i], exp(exact / 2));
        ASSERT_CLOSE(kl[i], (mean * mean + variance - log_variance - 1) / 2);
        ASSERT_CLOSE(grad_mu[i], weights[i] * mean);
        ASSERT_CLOSE(grad_log_variance[i], weights[i] * (exp(exact) - 1) / 2);
    }
}

Test(posterior, divergence_below_and_past_the_cap) { sweep_counts(check_divergence); }

static void check_draw(const pith_kernels *kernels, size_t count)
{
    const double ratio_weight = 0.25;
    const pith_draw_weighting weights = {0.25F, 0.25F, 0.5F, count % 2};
    pith_posterior q = random_posterior(count);
    kernels->kl(&q, guarded_nans(count));
    const float *noise = guarded_uniform(count, -2, 2), *grad_z = guarded_uniform(count, -1, 1);
    float *z = guarded_nans(count), *grad_mu = guarded_uniform(count, 1, 1);
    float *grad_log_variance = guarded_uniform(count, 1, 1);
    double ratio = kernels->draw(&q, noise, z), expected = 0;
    kernels->draw_gradient(&q, noise, grad_z, weights, grad_mu, grad_log_variance);
    for (size_t i = 0; i < count; i++) {
        double offset = exp(q.log_variance[i] / 2.0) * noise[i], code = q.mean[i] + offset;
        double grad_code = grad_z[i] + ratio_weight * code;
        if (weights.doubly)
            grad_code = 0.5 * (grad_code - ratio_weight * noise[i] / exp(q.log_variance[i] / 2.0));
        ASSERT_CLOSE(z[i], code);
        ASSERT_CLOSE(grad_mu[i], 1 + grad_code);
        ASSERT_CLOSE(grad_log_variance[i],
                     1 + (grad_code * offset - (weights.doubly ? 0 : ratio_weight)) / 2);
        expected += (code * code - pow(noise[i], 2) - q.log_variance[i]) / 2;
    }
    ASSERT_NEAR(ratio, expected, 5e-6 * (double)count);
}

Test(posterior, draws_and_their_gradients) { sweep_counts(check_draw); }
