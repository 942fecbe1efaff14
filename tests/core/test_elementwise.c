/* Activations, scaling, penalties and Adam. */
#include "guarded.h"

#include <float.h>

static void check_functions(const pith_kernels *kernels, size_t count)
{
    const float *x = guarded_uniform(count, -12, 12);
    float *y = guarded_nans(count);
    pith_exp(kernels, x, y, count);
    for (size_t i = 0; i < count; i++)
        ASSERT_CLOSE(y[i] / exp((double)x[i]), 1);
    pith_sigmoid(kernels, x, y, count);
    for (size_t i = 0; i < count; i++)
        ASSERT_CLOSE(y[i] / activated(PITH_SIGMOID, x[i]), 1);
    for (pith_activation f = PITH_RELU; f <= PITH_LINEAR; f++) {
        y = guarded_copy(x, count);
        kernels->activate(f, y, y, count);
        for (size_t i = 0; i < count; i++)
            ASSERT_CLOSE(y[i], activated(f, x[i]));
    }
}

Test(elementwise, exp_and_activations) { sweep_counts(check_functions); }

Test(elementwise, tanh_and_sigmoid_keep_their_relative_error_at_every_magnitude)
{
    enum { COUNT = 20000 };
    float *x = FLOATS(COUNT), *y = FLOATS(COUNT);
    for (size_t i = 0; i < COUNT; i++)
        x[i] = (i % 2 ? -87.0F : 87.0F) * expf(random_uniform(i % 10 ? -8 : -70, 0));
    FOR_EACH_ISA (isa) {
        for (pith_activation f = PITH_TANH; f <= PITH_SIGMOID; f++) {
            describe_case("%s, activation %d", pith_isa_name(isa), f);
            kernels_of(isa)->activate(f, x, y, COUNT);
            for (size_t i = 0; i < COUNT; i++) {
                ASSERT_NEAR(y[i] / activated(f, x[i]), 1, 4e-7);
                cr_assert_leq(fabsf(y[i]), 1);
            }
        }
    }
}

Test(elementwise, extreme_inputs_saturate_and_nan_passes_through)
{
    const float x[] = {-INFINITY, -FLT_MAX, -200, -80, -0.0F, 1e-30F, 80, 200, FLT_MAX, NAN};
    const size_t nan_at = COUNT_OF(x) - 1;
    float y[COUNT_OF(x)];
    FOR_EACH_ISA (isa) {
        for (pith_activation f = PITH_RELU; f <= PITH_LINEAR; f++) {
            describe_case("%s, activation %d", pith_isa_name(isa), f);
            kernels_of(isa)->activate(f, x, y, COUNT_OF(x));
            for (size_t i = f == PITH_LINEAR; i < nan_at; i++)
                ASSERT_CLOSE(y[i], activated(f, x[i]));
            cr_assert(isnan(y[nan_at]), "%s hides a NaN", current_case());
        }
        pith_exp(kernels_of(isa), x, y, COUNT_OF(x));
        cr_assert(y[0] == 0 && y[2] == 0 && y[4] == 1 && isinf(y[7]) && isnan(y[nan_at]));
    }
}

static double slope(pith_activation f, double a)
{
    return (activated(f, a + 1e-4) - activated(f, a - 1e-4)) / 2e-4;
}

static double penalty_at(const pith_penalty *p, size_t i, double a)
{
    return p->contractive * pow(slope(p->activation, a), 2) * p->norms[i] +
           p->sparsity * fabs(activated(p->activation, a));
}

/* The derivatives are numerical, so that the kernels' closed forms are not taken on trust. */
static void check_derivatives(const pith_kernels *kernels, size_t count)
{
    for (pith_activation f = PITH_RELU; f < PITH_LINEAR; f++) {
        float *a = guarded_uniform(count, 0.01F, 3), *h = guarded_nans(count);
        for (size_t i = 0; i < count; i++) {
            a[i] *= random_chance(0.5) ? 1 : -1;
            h[i] = (float)activated(f, a[i]);
        }
        const float *start = guarded_uniform(count, -1, 1);
        float *chained = guarded_copy(start, count), *gradient = guarded_copy(start, count);
        float *slopes = guarded_copy(start, count);
        const pith_penalty p = {f, 0.7F, 0.2F, guarded_uniform(count, 0, 2), count};
        kernels->chain(f, h, chained, count);
        double total = kernels->penalise(&p, h, gradient, slopes), expected = 0;
        for (size_t i = 0; i < count; i++) {
            double change =
                (penalty_at(&p, i, a[i] + 1e-4) - penalty_at(&p, i, a[i] - 1e-4)) / 2e-4;
            ASSERT_CLOSE(chained[i], start[i] * slope(f, a[i]));
            ASSERT_CLOSE(gradient[i], start[i] + change);
            ASSERT_CLOSE(slopes[i], start[i] + pow(slope(f, a[i]), 2));
            expected += penalty_at(&p, i, a[i]);
        }
        ASSERT_NEAR(total, expected, 1e-5 * expected);
    }
}

Test(elementwise, derivatives_and_penalties) { sweep_counts(check_derivatives); }

static void check_scaler(const pith_kernels *kernels, size_t count, bool own_scales)
{
    float *x = guarded_uniform(count, 4, 5), *y = guarded_nans(count), *back = guarded_nans(count);
    pith_scaler s = {.common_factor = 0.75F};
    if (own_scales)
        s = (pith_scaler){guarded_uniform(count, -1, 1), guarded_uniform(count, 0.5F, 2), 1};
    cr_assert(kernels->normalise(&s, x, 1, 13, false, y, count), "%s", current_case());
    kernels->denormalise(&s, y, back, count);
    for (size_t i = 0; i < count; i++) {
        ASSERT_CLOSE(y[i], own_scales ? ((double)x[i] - s.offset[i]) * s.factor[i] : x[i] * 0.75);
        ASSERT_CLOSE(back[i], x[i]);
    }
    static const float faults[] = {NAN, INFINITY, -INFINITY, 100, -2};
    for (size_t i = 0; count && i < COUNT_OF(faults); i++) {
        size_t at = i % 2 ? count - 1 : random_between(0, count - 1);
        x[at] = faults[i];
        cr_assert_not(kernels->normalise(&s, x, 1, 13, false, y, count));
        cr_assert_eq(kernels->normalise(&s, x, 1, 13, true, y, count), i == 0);
        x[at] = 4;
    }
}

static void check_scaling(const pith_kernels *kernels, size_t count)
{
    check_scaler(kernels, count, true);
    check_scaler(kernels, count, false);
}

Test(elementwise, scaling_goes_there_and_back_and_finds_faults) { sweep_counts(check_scaling); }

static void check_arithmetic(const pith_kernels *kernels, size_t count)
{
    float *x = guarded_uniform(count, -2, 2);
    const float *b = guarded_uniform(count, -2, 2), *start = guarded_uniform(count, -2, 2);
    float *sum = guarded_copy(start, count), *product = guarded_copy(start, count);
    float *scaled = guarded_nans(count), *widened = guarded_nans(count);
    uint8_t *bytes = guarded(count, 1);
    kernels->add_scaled(x, 0.75F, sum, count);
    kernels->add_product(x, b, product, count);
    for (size_t i = 0; i < count; i++) {
        ASSERT_CLOSE(sum[i], start[i] + 0.75 * x[i]);
        ASSERT_CLOSE(product[i], start[i] + (double)x[i] * b[i]);
        x[i] = random_chance(0.2) ? NAN : x[i];
        bytes[i] = (uint8_t)random_between(0, 255);
    }
    kernels->scale(x, -3, scaled, count);
    kernels->from_bytes(bytes, 0.25F, widened, count);
    for (size_t i = 0; i < count; i++) {
        ASSERT_CLOSE(scaled[i], isnan(x[i]) ? 0 : -3.0 * x[i]);
        ASSERT_NEAR(widened[i], bytes[i] / 4.0, 0);
    }
}

Test(elementwise, sums_products_and_bytes) { sweep_counts(check_arithmetic); }

static void check_adam(const pith_kernels *kernels, size_t count)
{
    const pith_adam_args args = {0.1, 0.8, 0.95, 1e-3, count % 2 ? 0.5 : 0, count + 1};
    const float *weights = guarded_uniform(count, -1, 1), *mean = guarded_uniform(count, -1, 1);
    const float *square = guarded_uniform(count, 0.01F, 2),
                *gradient = guarded_uniform(count, -3, 3);
    pith_trainable t = {guarded_copy(weights, count), guarded_copy(mean, count),
                        guarded_copy(square, count)};
    pith_adam(kernels, &args, t.weights, t.mean, t.square, gradient, count);
    for (size_t i = 0; i < count; i++) {
        adam_state next =
            after_adam(&args, (adam_state){weights[i], mean[i], square[i]}, gradient[i]);
        ASSERT_CLOSE(t.weights[i], next.weight);
        ASSERT_CLOSE(t.mean[i], next.mean);
        ASSERT_CLOSE(t.square[i], next.square);
    }
}

Test(elementwise, adam_is_pytorchs) { sweep_counts(check_adam); }

Test(elementwise, adam_leaves_no_denormal_and_no_nan_after_zero_gradients)
{
    FOR_EACH_ISA (isa) {
        float weights[2] = {1, 1}, mean[2] = {0}, square[2] = {0}, gradient[2] = {1e-15F, 0};
        pith_adam_args args = {1e-3, 0.9, 0.99, 1e-8, 0, 1};
        for (; args.step <= 2000; args.step++) {
            pith_adam(kernels_of(isa), &args, weights, mean, square, gradient, 2);
            gradient[0] = 0;
            if (fpclassify(mean[0]) == FP_SUBNORMAL || fpclassify(square[0]) == FP_SUBNORMAL)
                cr_assert_fail("%s: a denormal at step %d", pith_isa_name(isa), (int)args.step);
        }
        cr_assert(square[0] == 0 && weights[1] == 1);
        volatile float least = FLT_MIN;
        cr_assert(least / 4 > 0, "the caller's mode now flushes denormals");
    }
}

Test(dispatch, a_table_is_given_only_where_it_runs)
{
    cr_assert(pith_isa_available(PITH_ISA_SCALAR));
    cr_assert_eq(kernels_of(PITH_ISA_AUTO), kernels_of(pith_isa_best()));
    for (pith_isa isa = PITH_ISA_SCALAR; isa < PITH_ISA_COUNT; isa++) {
        pith_isa parsed = PITH_ISA_AUTO;
        OK(pith_isa_parse(pith_isa_name(isa), &parsed, &last_error));
        cr_assert_eq(parsed, isa);
        const pith_kernels *kernels = NULL;
        if (pith_isa_available(isa))
            cr_assert_gt(kernels_of(isa)->saturate(10), 0);
        else
            REFUSED(PITH_UNSUPPORTED, pith_isa_name(isa),
                    pith_kernels_select(isa, &kernels, &last_error));
    }
    pith_isa parsed;
    REFUSED(PITH_INVALID, "sse9", pith_isa_parse("sse9", &parsed, &last_error));
}
