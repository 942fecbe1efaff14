/* Activations, their derivatives, and scaling. */

static void exponentiate(const float *x, float *y, size_t count)
{
    FOR_VECTORS (i, left, count)
        vec_put(y + i, vec_exp(vec_get(x + i, left)), left);
}

static inline vec sigmoid_from_decay(vec x, vec decay)
{
    vec one = vec_set(1);
    return vec_div(vec_select(vec_less(x, vec_set(0)), decay, one), vec_add(one, decay));
}

/* Runs X(f) with the constant f that equals `activation`. */
#define WITH_ACTIVATION(activation, X)                                                             \
    ((activation) == PITH_RELU      ? X(PITH_RELU)                                                 \
     : (activation) == PITH_TANH    ? X(PITH_TANH)                                                 \
     : (activation) == PITH_SIGMOID ? X(PITH_SIGMOID)                                              \
                                    : X(PITH_LINEAR))

SPECIALISED vec activated(pith_activation activation, vec a)
{
    if (activation == PITH_RELU)
        return vec_max(vec_set(0), a);
    if (activation == PITH_TANH)
        return vec_tanh(a);
    return activation == PITH_SIGMOID ? sigmoid_from_decay(a, vec_decay(a)) : a;
}

SPECIALISED void activate_as(pith_activation activation, const float *x, float *y, size_t count)
{
#define STEP(i, left) vec_put(y + (i), activated(activation, vec_get(x + (i), left)), left)
    EACH_VECTOR(count, STEP);
#undef STEP
}

static void activate(pith_activation activation, const float *x, float *y, size_t count)
{
#define ACTIVATE(constant) activate_as(constant, x, y, count)
    WITH_ACTIVATION(activation, ACTIVATE);
#undef ACTIVATE
}

/* f'(a), given h = f(a). */
static inline vec slope_at(pith_activation activation, vec h)
{
    vec one = vec_set(1);
    if (activation == PITH_RELU)
        return vec_keep(vec_less(vec_set(0), h), one);
    if (activation == PITH_TANH)
        return vec_sub(one, vec_mul(h, h));
    return activation == PITH_SIGMOID ? vec_mul(h, vec_sub(one, h)) : one;
}

/* f''(a) / f'(a), given h = f(a). */
static inline vec bend_at(pith_activation activation, vec h)
{
    if (activation == PITH_TANH)
        return vec_mul(h, vec_set(-2));
    return activation == PITH_SIGMOID ? vec_fma_by(h, -2, vec_set(1)) : vec_set(0);
}

SPECIALISED void chain_as(pith_activation activation, const float *h, float *gradient, size_t count)
{
#define STEP(i, left)                                                                              \
    vec_put(gradient + (i),                                                                        \
            vec_mul(vec_get(gradient + (i), left), slope_at(activation, vec_get(h + (i), left))),  \
            left)
    EACH_VECTOR(count, STEP);
#undef STEP
}

static void chain(pith_activation activation, const float *h, float *gradient, size_t count)
{
#define CHAIN(constant) chain_as(constant, h, gradient, count)
    WITH_ACTIVATION(activation, CHAIN);
#undef CHAIN
}

static float penalise(const pith_penalty *penalty, const float *h, float *gradient, float *slopes)
{
    const pith_penalty p = *penalty;
    vec sum = vec_set(0);
    FOR_VECTORS (i, left, p.count) {
        vec value = vec_get(h + i, left);
        vec slope = slope_at(p.activation, value), squared = vec_mul(slope, slope);
        vec jacobian = vec_mul(squared, vec_get(p.norms + i, left));
        sum = vec_fma_by(jacobian, p.contractive, vec_fma_by(vec_abs(value), p.sparsity, sum));

        vec change = vec_mul(vec_mul(vec_sign(value), slope), vec_set(p.sparsity));
        vec bent = vec_mul(jacobian, bend_at(p.activation, value));
        vec_add_to(gradient + i, vec_fma_by(bent, 2 * p.contractive, change), left);
        vec_add_to(slopes + i, squared, left);
    }
    return vec_sum(sum);
}

static inline vec offsets_at(const pith_scaler *s, size_t i, size_t left)
{
    return s->offset ? vec_get(s->offset + i, left) : vec_set(0);
}

static inline vec factors_at(const pith_scaler *s, size_t i, size_t left)
{
    return s->factor ? vec_get(s->factor + i, left) : vec_set(s->common_factor);
}

static bool normalise(const pith_scaler *scaler, const float *x, float low, float high,
                      bool allow_nan, float *y, size_t count)
{
    vec faults = vec_set(0), one = vec_set(1), if_nan = vec_set(allow_nan ? 0 : 1);
    /* Spare lanes hold 0, which need not lie in the range. */
    FOR_VECTORS (i, left, count) {
        vec v = vec_sub(vec_get(x + i, left), offsets_at(scaler, i, left));
        v = vec_mul(v, factors_at(scaler, i, left));
        vec_put(y + i, v, left);
        vec fault = vec_select(vec_equal(v, v), vec_keep(vec_less(v, vec_set(low)), one), if_nan);
        fault = vec_select(vec_less(vec_set(high), v), one, fault);
        faults = vec_max(faults, vec_keep(lanes_below(left), fault));
    }
    return vec_nonzero_bits(faults) == 0;
}

static void denormalise(const pith_scaler *scaler, const float *x, float *y, size_t count)
{
    FOR_VECTORS (i, left, count) {
        vec v = vec_div(vec_get(x + i, left), factors_at(scaler, i, left));
        vec_put(y + i, vec_add(v, offsets_at(scaler, i, left)), left);
    }
}

static void scale(const float *x, float factor, float *y, size_t count)
{
    FOR_VECTORS (i, left, count) {
        vec v = vec_get(x + i, left);
        vec_put(y + i, vec_keep(vec_equal(v, v), vec_mul(v, vec_set(factor))), left);
    }
}

static void from_bytes(const uint8_t *x, float factor, float *y, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(y + i, vec_mul(vec_load_bytes(x + i), vec_set(factor)));
    for (; i < count; i++)
        y[i] = (float)x[i] * factor;
}

static void add_scaled(const float *x, float factor, float *y, size_t count)
{
#define STEP(i, left)                                                                              \
    vec_put(y + (i), vec_fma_by(vec_get(x + (i), left), factor, vec_get(y + (i), left)), left)
    EACH_VECTOR(count, STEP);
#undef STEP
}

static void add_product(const float *a, const float *b, float *y, size_t count)
{
    FOR_VECTORS (i, left, count) {
        vec sum = vec_fma(vec_get(a + i, left), vec_get(b + i, left), vec_get(y + i, left));
        vec_put(y + i, sum, left);
    }
}
