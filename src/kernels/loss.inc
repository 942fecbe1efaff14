/* Reconstruction losses and their gradients. */

/* Spare lanes count as missing. */
static inline vec get_targets(const float *targets, size_t left)
{
    if (left >= LANES)
        return vec_load(targets);
    return vec_select(lanes_below(left), vec_load_part(targets, left), vec_set(NAN));
}

/* A feature costs max(y, 0) - y * target + log(1 + exp(-|y|)). The factors under the logarithm lie
 * in [1, 2], so a run of them is multiplied up and shares one logarithm. */
enum { RUN = 64 * LANES };

static float bernoulli_run(const float *logits, const float *targets, float weight, float *gradient,
                           float *costs, size_t count)
{
    /* A call spills every vector register, so the calls have a loop of their own. */
    float decays[RUN];
    FOR_VECTORS (i, left, count)
        vec_store(decays + i, vec_decay(vec_get(logits + i, left)));

    vec sum = vec_set(0), product = vec_set(1);
    FOR_VECTORS (i, left, count) {
        vec y = vec_get(logits + i, left), target = get_targets(targets + i, left);
        vec_mask seen = vec_equal(target, target);
        vec decay = vec_load(decays + i), factor = vec_add(vec_set(1), vec_keep(seen, decay));
        vec linear = vec_keep(seen, vec_sub(vec_max(vec_set(0), y), vec_mul(y, target)));
        sum = vec_add(sum, linear);
        product = vec_mul(product, factor);
        if (gradient) {
            vec error = vec_keep(seen, vec_sub(sigmoid_from_decay(y, decay), target));
            vec_put(gradient + i, vec_mul(error, vec_set(weight)), left);
        }
        if (costs) {
            vec_add_to(costs + i, linear, left);
            vec_store(decays + i, factor);
        }
    }
    if (costs) {
        FOR_VECTORS (i, left, count)
            vec_add_to(costs + i, vec_log(vec_load(decays + i)), left);
    }
    return vec_sum(vec_add(sum, vec_log(product)));
}

static float bernoulli_loss(const float *logits, const float *targets, float weight,
                            float *gradient, float *costs, size_t count)
{
    double loss = 0;
    for (size_t i = 0; i < count; i += RUN)
        loss += bernoulli_run(logits + i, targets + i, weight, gradient ? gradient + i : NULL,
                              costs ? costs + i : NULL, min_size(RUN, count - i));
    return (float)loss;
}

static float residual_loss(const pith_residual *residual, const float *outputs,
                           const float *targets, float *costs)
{
    const pith_residual r = *residual;
    vec sum = vec_set(0);
    FOR_VECTORS (i, left, r.count) {
        vec target = get_targets(targets + i, left);
        vec u = vec_sub(vec_get(outputs + i, left), target);
        u = vec_mul(u, vec_get(r.inverse_scale + i, left));
        vec cost = r.laplace ? vec_abs(u) : vec_mul(vec_mul(u, vec_set(0.5F)), u);
        cost = vec_keep(vec_equal(target, target), vec_add(cost, vec_get(r.constant + i, left)));
        sum = vec_add(sum, cost);
        if (costs)
            vec_add_to(costs + i, cost, left);
    }
    return vec_sum(sum);
}

static void residual_gradient(const pith_residual *residual, float *outputs, const float *targets,
                              float weight, float *grad_log_scale)
{
    const pith_residual r = *residual;
    FOR_VECTORS (i, left, r.count) {
        vec target = vec_get(targets + i, left), inverse = vec_get(r.inverse_scale + i, left);
        vec_mask seen = vec_equal(target, target);
        vec u = vec_mul(vec_sub(vec_get(outputs + i, left), target), inverse);
        vec grad_u = vec_mul(r.laplace ? vec_sign(u) : u, vec_set(weight));
        vec_put(outputs + i, vec_keep(seen, vec_mul(grad_u, inverse)), left);
        vec_add_to(grad_log_scale + i, vec_keep(seen, vec_sub(vec_set(weight), vec_mul(grad_u, u))),
                   left);
    }
}
