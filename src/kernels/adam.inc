/* Adam, alone or as the end of a product. */

SPECIALISED void adam_vector(const pith_adam_step *s, pith_trainable t, size_t at, vec gradient,
                             size_t left)
{
    vec kept = vec_mul(vec_get(t.weights + at, left), vec_set(s->keep));
    vec mean = vec_get(t.mean + at, left);
    vec square = vec_mul(vec_get(t.square + at, left), vec_set(s->square_keep));
    mean = vec_fma_by(vec_sub(gradient, mean), s->mean_rate, mean);
    square = vec_fma(vec_mul(gradient, vec_set(s->square_rate)), gradient, square);
    vec_put(t.mean + at, mean, left);
    vec_put(t.square + at, square, left);
    vec move = vec_div(mean, vec_fma_by(vec_sqrt(square), s->root_scale, vec_set(s->epsilon)));
    vec_put(t.weights + at, vec_fma_by(move, -s->step_size, kept), left);
}

static void adam(const pith_adam_step *step, pith_trainable trained, const float *gradient,
                 size_t count)
{
    const pith_adam_step factors = *step; /* a copy, which no store can alias */
#define STEP(i, left) adam_vector(&factors, trained, i, vec_get(gradient + (i), left), left)
    EACH_VECTOR(count, STEP);
#undef STEP
}
