/* Batch and layer normalisation. Each loop takes one vector of channels through all the pixels, so
 * that its factors and sums stay in registers. */

static inline vec statistic_at(const pith_norm *n, const float *statistic, size_t c, size_t left)
{
    return n->shared ? vec_set(*statistic) : vec_get(statistic + c, left);
}

static inline vec standardised(const float *x, vec mean, vec scale, size_t left)
{
    return vec_mul(vec_sub(vec_get(x, left), mean), scale);
}

static void norm_forward(const pith_norm *norm, const float *x, float *y)
{
    const pith_norm n = *norm;
    FOR_VECTORS (c, left, n.channels) {
        vec mean = statistic_at(&n, n.mean, c, left), scale = statistic_at(&n, n.scale, c, left);
        vec weight = vec_get(n.weight + c, left), bias = vec_get(n.bias + c, left);
        for (size_t at = c; at < n.count; at += n.channels)
            vec_put(y + at, vec_fma(standardised(x + at, mean, scale, left), weight, bias), left);
    }
}

static pith_norm_totals norm_sums(const pith_norm *norm, const float *x, const float *dy,
                                  float *sums, float *products)
{
    const pith_norm n = *norm;
    vec all_sums = vec_set(0), all_products = vec_set(0);
    FOR_VECTORS (c, left, n.channels) {
        vec mean = statistic_at(&n, n.mean, c, left), scale = statistic_at(&n, n.scale, c, left);
        vec sum = vec_set(0), product = vec_set(0);
        for (size_t at = c; at < n.count; at += n.channels) {
            vec u = standardised(x + at, mean, scale, left), v = dy ? vec_get(dy + at, left) : u;
            sum = vec_add(sum, v);
            product = vec_fma(v, u, product);
        }
        if (sums) {
            vec_add_to(sums + c, sum, left);
            vec_add_to(products + c, product, left);
        }
        vec weight = dy ? vec_get(n.weight + c, left) : vec_keep(lanes_below(left), vec_set(1));
        all_sums = vec_fma(sum, weight, all_sums);
        all_products = vec_fma(product, weight, all_products);
    }
    return (pith_norm_totals){vec_sum(all_sums), vec_sum(all_products)};
}

static void norm_backward(const pith_norm *norm, const float *x, const float *dy,
                          const float *offset, const float *slope, float *dx)
{
    const pith_norm n = *norm;
    FOR_VECTORS (c, left, n.channels) {
        vec mean = statistic_at(&n, n.mean, c, left), scale = statistic_at(&n, n.scale, c, left);
        vec a = statistic_at(&n, offset, c, left), b = statistic_at(&n, slope, c, left);
        vec weight = vec_get(n.weight + c, left);
        for (size_t at = c; at < n.count; at += n.channels) {
            vec fitted = vec_fma(standardised(x + at, mean, scale, left), b, a);
            vec rest = vec_sub(vec_mul(vec_get(dy + at, left), weight), fitted);
            vec_put(dx + at, vec_mul(rest, scale), left);
        }
    }
}
