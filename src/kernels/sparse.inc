/* The product that skips zeros: a row of sums stays in registers while its mask is walked. */

/* On a 32-bit CPU, GCC would count 64 bits by a call. */
static inline size_t lowest_bit(uint64_t mask)
{
    if (sizeof(size_t) == sizeof mask)
        return (size_t)__builtin_ctzll(mask);
    uint32_t low = (uint32_t)mask;
    return (size_t)__builtin_ctz(low ? low : (uint32_t)(mask >> 32)) + (low ? 0 : 32);
}

/* Adds the rows of b that `mask` names, times their elements of a, to `sums`. */
SPECIALISED void gather_rows(const pith_product *p, const float *a, const float *b, uint64_t mask,
                             vec *sums, size_t vectors)
{
    for (; mask; mask &= mask - 1) {
        size_t k = lowest_bit(mask);
        const float *line = b + k * p->b_stride;
        OPAQUE(line);
        float factor = a[k * p->a_step];
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[v] = vec_fma_by(vec_load(line + v * LANES), factor, sums[v]);
    }
}

enum { CARRIES = LANES >= PITH_CARRYING_LANES };

/* Where one strip's dot products start and end: a cursor each, NULL for zeros and for `dots`. */
typedef struct carrying {
    const float *from;
    float *to;
} carrying;

/* The same, and each of those rows' dot products with `weights` is added to `dots`, or carried. */
SPECIALISED void gather_rows_and_dots(const pith_product *p, const float *a, const float *b,
                                      uint64_t mask, const float *weights, float *dots,
                                      carrying *carry, vec *sums, size_t vectors)
{
    vec held[FUSED_VECTORS];
    UNROLL
    for (size_t v = 0; v < vectors; v++)
        held[v] = vec_load(weights + v * LANES);
    for (; mask; mask &= mask - 1) {
        size_t k = lowest_bit(mask);
        const float *line = b + k * p->b_stride;
        OPAQUE(line);
        float factor = a[k * p->a_step];
        vec dot = vec_set(0);
        if (CARRIES && carry->from) {
            dot = vec_load(carry->from);
            carry->from += LANES;
        }
        UNROLL
        for (size_t v = 0; v < vectors; v++) {
            vec x = vec_get_once(line + v * LANES, LANES);
            sums[v] = vec_fma_by(x, factor, sums[v]);
            dot = vec_fma(x, held[v], dot);
        }
        if (CARRIES && carry->to) {
            vec_store(carry->to, dot);
            carry->to += LANES;
        } else {
            dots[k * p->a_step] += vec_sum(dot);
        }
    }
}

/* `carry` is NULL for a product without dots. */
SPECIALISED void sparse_strip(const pith_sparse_product *job, size_t column, fetcher *ahead,
                              carrying *carry, size_t vectors)
{
    /* Copies, which no store can alias. */
    const pith_product p = job->product;
    const pith_trainable trained = job->trained;
    const vec least = vec_set(p.relu ? 0 : -INFINITY);
    for (size_t row = 0; row < p.rows; row++) {
        vec sums[PANEL_VECTORS];
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[v] = p.start ? vec_load(p.start + row * p.start_stride + column + v * LANES)
                              : vec_set(0);
        fetch_some(ahead);

        const float *a = p.a + row * p.a_stride;
        size_t at = row * p.c_stride + column;
        if (carry)
            gather_rows_and_dots(&p, a, p.b + column, job->masks[row], trained.weights + at,
                                 job->dots + row * p.a_stride, carry, sums, vectors);
        else
            gather_rows(&p, a, p.b + column, job->masks[row], sums, vectors);

        if (job->step) {
            const pith_adam_step step = *job->step;
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                adam_vector(&step, trained, at + v * LANES, sums[v], LANES);
        } else {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                vec_store(p.c + at + v * LANES, vec_max(least, sums[v]));
        }
    }
}

static void fused_product(const pith_sparse_product *job)
{
    const size_t vectors = job->product.columns / LANES, strips = div_up(vectors, FUSED_VECTORS);
    fetcher ahead = plan_fetch(&job->product, strips * job->product.rows);
    for (size_t strip = 0; strip < strips; strip++) {
        const span part = even_part(vectors, strips, strip);
        const size_t column = part.first * LANES;
        carrying carry = {strip > 0 || job->carry_in ? job->carry : NULL,
                          strip + 1 < strips || job->carry_out ? job->carry : NULL};
#define STRIP(constant) sparse_strip(job, column, &ahead, &carry, constant)
        WITH_CONSTANT(part.count, FUSED_VECTORS, STRIP)
#undef STRIP
    }
}

static void sparse_product(const pith_sparse_product *job)
{
    if (job->dots) {
        fused_product(job);
        return;
    }
    fetcher ahead = plan_fetch(&job->product, job->product.rows);
#define STRIP(constant) sparse_strip(job, 0, &ahead, NULL, constant)
    WITH_CONSTANT(job->product.columns / LANES, PANEL_VECTORS, STRIP)
#undef STRIP
}
