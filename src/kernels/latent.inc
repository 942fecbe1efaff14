/* The Gaussian posterior: its KL, the reparameterised draw, and their gradients. */

#define LEAST_SIGMA 1e-6F /* to divide by */

static inline vec capped(vec log_variance)
{
    return vec_min(vec_set(PITH_LOG_VARIANCE_CAP), log_variance);
}

static void kl_from_normal(const pith_posterior *q, float *kl)
{
    FOR_VECTORS (i, left, q->count) {
        vec half = vec_set(0.5F), log_variance = vec_get(q->log_variance + i, left);
        vec sigma = vec_exp(vec_mul(capped(log_variance), half)), squared = vec_mul(sigma, sigma);
        vec variance = vec_fma(squared, vec_sub(log_variance, capped(log_variance)), squared);
        vec spread = vec_sub(vec_sub(variance, vec_set(1)), log_variance);
        vec mean = vec_get(q->mean + i, left);
        vec_put(q->sigma + i, sigma, left);
        vec_put(kl + i, vec_mul(vec_fma(mean, mean, spread), half), left);
    }
}

static float draw(const pith_posterior *q, const float *noise, float *z)
{
    vec twice = vec_set(0);
    FOR_VECTORS (i, left, q->count) {
        vec e = vec_get(noise + i, left), sigma = vec_get(q->sigma + i, left);
        vec log_variance = vec_get(q->log_variance + i, left), cap = capped(log_variance);
        vec code = vec_fma(sigma, e, vec_get(q->mean + i, left));
        vec_put(z + i, code, left);
        twice = vec_add(twice, vec_sub(vec_mul(code, code), vec_fma(e, e, cap)));
        twice = vec_fma(vec_mul(sigma, sigma), vec_sub(log_variance, cap), twice);
    }
    return 0.5F * vec_sum(twice);
}

static void kl_gradient(const pith_posterior *q, const float *weights, float *grad_mu,
                        float *grad_log_variance)
{
    FOR_VECTORS (i, left, q->count) {
        vec weight = vec_get(weights + i, left), sigma = vec_get(q->sigma + i, left);
        vec slope = vec_mul(vec_fma(sigma, sigma, vec_set(-1)), vec_set(0.5F));
        vec_put(grad_mu + i, vec_mul(weight, vec_get(q->mean + i, left)), left);
        vec_put(grad_log_variance + i, vec_mul(weight, slope), left);
    }
}

static void draw_gradient(const pith_posterior *q, const float *noise, const float *grad_z,
                          pith_draw_weighting w, float *grad_mu, float *grad_log_variance)
{
    FOR_VECTORS (i, left, q->count) {
        vec sigma = vec_get(q->sigma + i, left), e = vec_get(noise + i, left);
        vec offset = vec_mul(sigma, e), code = vec_add(vec_get(q->mean + i, left), offset);
        vec grad_code = vec_fma_by(code, w.prior, vec_get(grad_z + i, left));
        if (w.doubly) {
            vec slope = vec_div(e, vec_max(vec_set(LEAST_SIGMA), sigma)); /* of -log q by z */
            grad_code = vec_mul(vec_fma_by(slope, -w.ratio, grad_code), vec_set(w.path));
        }
        vec_mask wild =
            vec_less(vec_set(PITH_LOG_VARIANCE_CAP), vec_get(q->log_variance + i, left));
        vec twice = vec_select(wild, vec_mul(vec_mul(sigma, sigma), vec_set(w.ratio)),
                               vec_fma(grad_code, offset, vec_set(w.doubly ? 0 : -w.ratio)));
        vec_add_to(grad_mu + i, grad_code, left);
        vec_add_to(grad_log_variance + i, vec_mul(twice, vec_set(0.5F)), left);
    }
}
