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

typedef struct bernoulli_sums {
    vec linear, product;
} bernoulli_sums;

/* One vector of features. `factors` holds exp(-|y|), and with `costs` gets the factors instead. */
SPECIALISED void bernoulli_step(const float *logits, const float *targets, float weight,
                                float *gradient, float *costs, float *factors, bernoulli_sums *sums,
                                size_t i, size_t left)
{
    vec y = vec_get(logits + i, left), target = get_targets(targets + i, left);
    vec_mask seen = vec_equal(target, target);
    vec decay = vec_load(factors + i), factor = vec_add(vec_set(1), vec_keep(seen, decay));
    vec linear = vec_keep(seen, vec_sub(vec_max(vec_set(0), y), vec_mul(y, target)));
    sums->linear = vec_add(sums->linear, linear);
    sums->product = vec_mul(sums->product, factor);
    if (gradient) {
        vec error = vec_keep(seen, vec_sub(sigmoid_from_decay(y, decay), target));
        vec_put(gradient + i, vec_mul(error, vec_set(weight)), left);
    }
    if (costs) {
        vec_add_to(costs + i, linear, left);
        vec_store(factors + i, factor);
    }
}

static float bernoulli_run(const float *logits, const float *targets, float weight, float *gradient,
                           float *costs, size_t count)
{
    /* In one loop, the chain of dependent steps would be too long for the core to overlap. */
    float factors[RUN];
#define STEP(i, left) vec_store(factors + (i), vec_decay(vec_get(logits + (i), left)))
    EACH_VECTOR(count, STEP);
#undef STEP
    bernoulli_sums sums = {vec_set(0), vec_set(1)};
#define STEP(i, left)                                                                              \
    bernoulli_step(logits, targets, weight, gradient, costs, factors, &sums, i, left)
    EACH_VECTOR(count, STEP);
#undef STEP
    if (costs) {
        FOR_VECTORS (i, left, count)
            vec_add_to(costs + i, vec_log(vec_load(factors + i)), left);
    }
    return vec_sum(vec_add(sums.linear, vec_log(sums.product)));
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
