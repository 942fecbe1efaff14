/* The kernels of batch and layer normalisation, against their contracts. */
#include "guarded.h"

enum { PIXELS = 3 };

static double standardised(const pith_norm *n, const float *x, size_t at)
{
    const size_t c = n->shared ? 0 : at % n->channels;
    return ((double)x[at] - n->mean[c]) * n->scale[c];
}

static void check_sums(const pith_kernels *kernels, const pith_norm *n, const float *x,
                       const float *dy)
{
    float *sums = guarded_uniform(n->channels, 1, 1);
    float *products = guarded_uniform(n->channels, 2, 2);
    const pith_norm_totals got = kernels->norm_sums(n, x, dy, sums, products);
    double all_sums = 0, all_products = 0;
    for (size_t c = 0; c < n->channels; c++) {
        double sum = 0, product = 0;
        for (size_t at = c; at < n->count; at += n->channels) {
            const double u = standardised(n, x, at), v = dy ? dy[at] : u;
            sum += v;
            product += v * u;
        }
        ASSERT_CLOSE(sums[c], 1 + sum);
        ASSERT_CLOSE(products[c], 2 + product);
        all_sums += sum * (dy ? n->weight[c] : 1);
        all_products += product * (dy ? n->weight[c] : 1);
    }
    ASSERT_NEAR(got.sum, all_sums, 1e-6 * (double)n->count);
    ASSERT_NEAR(got.product, all_products, 1e-6 * (double)n->count);
    const pith_norm_totals alone = kernels->norm_sums(n, x, dy, NULL, NULL);
    cr_assert(same_bits(&alone, &got, sizeof got), "%s", current_case());
}

static void check_norm(const pith_kernels *kernels, size_t channels)
{
    for (int shared = 0; channels && shared < 2; shared++) {
        const size_t count = PIXELS * channels, statistics = shared ? 1 : channels;
        const pith_norm n = {count,
                             channels,
                             guarded_uniform(statistics, -0.5F, 0.5F),
                             guarded_uniform(statistics, 0.5F, 1),
                             shared,
                             guarded_uniform(channels, -1, 1),
                             guarded_uniform(channels, -1, 1)};
        const float *x = guarded_uniform(count, -1, 1), *dy = guarded_uniform(count, -1, 1);
        const float *offset = guarded_uniform(statistics, -1, 1);
        const float *slope = guarded_uniform(statistics, -1, 1);
        float *y = guarded_nans(count), *dx = guarded_nans(count);
        kernels->norm_forward(&n, x, y);
        kernels->norm_backward(&n, x, dy, offset, slope, dx);
        for (size_t at = 0; at < count; at++) {
            const size_t c = at % channels, s = shared ? 0 : c;
            const double u = standardised(&n, x, at);
            ASSERT_CLOSE(y[at], u * n.weight[c] + n.bias[c]);
            ASSERT_CLOSE(dx[at], (dy[at] * n.weight[c] - offset[s] - u * slope[s]) * n.scale[s]);
        }
        check_sums(kernels, &n, x, dy);
        check_sums(kernels, &n, x, NULL);
    }
}

Test(norm_kernels, follow_their_contracts) { sweep_counts(check_norm); }
