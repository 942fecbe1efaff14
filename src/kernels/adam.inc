/* Adam, alone or as the end of a product. */

/* A table with SLOW_DIVIDER refines the CPU's estimates instead, to within an ulp. */
#ifdef SLOW_DIVIDER
#define ADAM_DIV vec_near_div
#define ADAM_SQRT vec_near_sqrt
#else
#define ADAM_DIV vec_div
#define ADAM_SQRT vec_sqrt
#endif

/* Up to a panel's width of gradients, of which each has `left` floats or more; they are
 * overwritten. All take each stage together, or the chain of dependent steps would be too long to
 * overlap. */
SPECIALISED void adam_at(const pith_adam_step *s, pith_trainable t, size_t at, vec *values,
                         size_t vectors, size_t left)
{
    UNROLL
    for (size_t v = 0; v < vectors; v++) {
        const size_t i = at + v * LANES;
        const vec gradient = values[v], mean = vec_get(t.mean + i, left);
        const vec kept = vec_mul(vec_get(t.square + i, left), vec_set(s->square_keep));
        values[v] = vec_fma(vec_mul(gradient, vec_set(s->square_rate)), gradient, kept);
        vec_put(t.mean + i, vec_fma_by(vec_sub(gradient, mean), s->mean_rate, mean), left);
        vec_put(t.square + i, values[v], left);
    }
    UNROLL
    for (size_t v = 0; v < vectors; v++)
        values[v] = vec_fma_by(ADAM_SQRT(values[v]), s->root_scale, vec_set(s->epsilon));
    UNROLL
    for (size_t v = 0; v < vectors; v++)
        values[v] = ADAM_DIV(vec_get(t.mean + at + v * LANES, left), values[v]);
    UNROLL
    for (size_t v = 0; v < vectors; v++) {
        float *weights = t.weights + at + v * LANES;
        const vec kept = vec_mul(vec_get(weights, left), vec_set(s->keep));
        vec_put(weights, vec_fma_by(values[v], -s->step_size, kept), left);
    }
}

static void adam(const pith_adam_step *step, pith_trainable trained, const float *gradient,
                 size_t count)
{
    const pith_adam_step factors = *step; /* a copy, which no store can alias */
    vec gradients[PANEL_VECTORS];
    size_t done = 0;
    for (; count - done >= COUNT_OF(gradients) * LANES; done += COUNT_OF(gradients) * LANES) {
        UNROLL
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            gradients[v] = vec_load(gradient + done + v * LANES);
        adam_at(&factors, trained, done, gradients, PANEL_VECTORS, LANES);
    }
    FOR_VECTORS (i, left, count - done) {
        gradients[0] = vec_get(gradient + done + i, left);
        adam_at(&factors, trained, done + i, gradients, 1, left);
    }
}
