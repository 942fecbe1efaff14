/* Values that can be worked out by hand, at the places where auto-encoder code often goes wrong. */
#include "support.h"

/* A model that has seen its data, with every weight zero. */
static pith_model *blank_model(const pith_data *data, const char *settings, pith_isa isa)
{
    describe_case("%s, %s", settings, pith_isa_name(isa));
    pith_config config = config_of(data->features, settings);
    pith_model *model = model_from(&config, (pith_options){.isa = isa, .keep_gradients = true});
    OK(pith_adapt(model, data, &last_error));
    set_weights(model, FLOATS(info_of(model).parameters));
    return model;
}

static pith_losses losses_on(pith_model *model, const pith_data *batch)
{
    pith_losses losses;
    OK(pith_replay_step(model, batch, NULL, false, &losses, &last_error));
    return losses;
}

Test(mathematics, a_logit_of_minus_100_for_a_target_of_1_costs_100)
{
    pith_data one = float_rows((const float[]){1}, 1, 1);
    FOR_EACH_ISA (isa) {
        pith_model *model = blank_model(&one, "hidden=none latent=1", isa);
        fill_tensor(model, "decoder.fc1.bias", -100);
        ASSERT_NEAR(losses_on(model, &one).loss, 100, 1e-5);
        ASSERT_NEAR(gradients_of(model)[tensor_offset(model, "decoder.fc1.bias", NULL)], -1, 1e-7);
        pith_destroy(model);
    }
}

Test(mathematics, losses_are_per_row_at_any_batch_size)
{
    static const size_t sizes[] = {1, 7, 128, 129};
    pith_data data = random_rows(129, 784, 0.2);
    FOR_EACH_ISA (isa) {
        pith_model *model = blank_model(&data, "hidden=4 batch-size=129", isa);
        fill_tensor(model, "encoder.fc_mu.bias", 1);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            pith_data batch = some_rows(data, 0, sizes[i]);
            pith_evaluation result;
            OK(pith_evaluate(model, &batch, 0, 1, &result, &last_error));
            ASSERT_NEAR(result.loss, 553.427, 1e-3);
            ASSERT_NEAR(result.kl, 10, 1e-5);
            ASSERT_NEAR(losses_on(model, &batch).loss, 553.427, 1e-3);
        }
        pith_destroy(model);
    }
}

Test(mathematics, a_log_variance_of_200_is_finite_and_comes_back)
{
    static const char *const objectives[] = {"hidden=none latent=2 batch-size=8 lr=0.1",
                                             "hidden=none latent=2 batch-size=8 lr=0.1 samples=2 "
                                             "iwae=true"};
    pith_data data = random_rows(8, 16, 1);
    for (size_t i = 0; i < COUNT_OF(objectives); i++) {
        pith_model *model = blank_model(&data, objectives[i], PITH_ISA_AUTO);
        fill_tensor(model, "encoder.fc_logvar.bias", 200);
        fill_tensor(model, "decoder.fc1.weight", 0.1F);
        cr_assert(isfinite(losses_on(model, &data).objective));
        const float *gradients = gradients_of(model);
        for (size_t j = 0; j < info_of(model).parameters; j++)
            cr_assert(isfinite(gradients[j]));
        for (int step = 0; step < 400; step++)
            OK(pith_train_step(model, &data, NULL, &last_error));
        float means[16], log_variances[16];
        OK(pith_encode(model, &data, means, log_variances, &last_error));
        for (size_t j = 0; j < COUNT_OF(log_variances); j++)
            cr_assert_lt(log_variances[j], 12, "%s: %g", current_case(), log_variances[j]);
        pith_destroy(model);
    }
}

/* Under a logit of 3, a 0 costs 3 more than a 1; only the last row is a 0. */
Test(mathematics, a_last_short_batch_is_used_and_weighted_by_its_rows)
{
    static const size_t sizes[] = {5, 129};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t rows = sizes[i];
        float *values = FLOATS(rows);
        for (size_t row = 0; row + 1 < rows; row++)
            values[row] = 1;
        pith_data data = float_rows(values, rows, 1);
        pith_model *model = blank_model(&data, "hidden=none epochs=1 lr=1e-12", PITH_ISA_AUTO);
        fill_tensor(model, "decoder.fc1.bias", 3);
        double expected = log1p(exp(-3)) + 3.0 / (double)rows;
        OK(pith_fit(model, &data, &data, NULL, NULL, &last_error));
        size_t epochs;
        const pith_epoch *history = pith_history(model, &epochs);
        ASSERT_NEAR(history[0].loss, expected, 1e-6);
        ASSERT_NEAR(history[0].test_loss, expected, 1e-6);
        pith_losses losses;
        OK(pith_train_step(model, &data, &losses, &last_error));
        ASSERT_NEAR(losses.loss, expected, 1e-6);
        ASSERT_NEAR(info_of(model).steps, 2 * div_up(rows, 128), 0);
        pith_destroy(model);
    }
}

Test(mathematics, the_contractive_penalty_under_relu_is_the_active_weights_squared)
{
    pith_data x = float_rows((const float[]){1, 1}, 1, 2);
    FOR_EACH_ISA (isa) {
        pith_model *model = blank_model(&x, "model=ae hidden=2 latent=1 contractive=1", isa);
        OK(pith_set_tensor(model, "encoder.fc1.weight", (const float[]){1, 2, 3, 4}, 4,
                           &last_error));
        pith_losses losses = losses_on(model, &x);
        ASSERT_NEAR(losses.objective - losses.loss, 30, 1e-5);
        pith_destroy(model);
    }
}

/* With x = w z + noise in each of FEATURES columns, x is normal with covariance w w' + s^2 I. */
enum { FEATURES = 3, ROWS = 40 };
static const float LOADINGS[FEATURES] = {1.5F, -0.8F, 0.4F};
static const double NOISE_VARIANCE = 0.25, LOADINGS_SQUARED = 1.5 * 1.5 + 0.8 * 0.8 + 0.4 * 0.4;

static double exact_nll(const float *x)
{
    double total = NOISE_VARIANCE + LOADINGS_SQUARED, sum = 0;
    for (size_t row = 0; row < ROWS; row++, x += FEATURES) {
        double along = 0, length = 0;
        for (size_t j = 0; j < FEATURES; j++) {
            along += x[j] * LOADINGS[j];
            length += x[j] * x[j];
        }
        sum += (length - along * along / total) / NOISE_VARIANCE;
    }
    double log_determinant = log(total) + (FEATURES - 1) * log(NOISE_VARIANCE);
    return (sum / ROWS + log_determinant + FEATURES * log(2 * M_PI)) / 2;
}

/* Its encoder gives the true posterior's mean, and `widening` times its variance. */
static pith_model *linear_gaussian(const pith_data *data, double widening)
{
    pith_model *model = blank_model(
        data, "hidden=none latent=1 scaling=none likelihood=mse fixed-scale=0.5", PITH_ISA_AUTO);
    double total = NOISE_VARIANCE + LOADINGS_SQUARED;
    float to_mean[FEATURES];
    for (size_t j = 0; j < FEATURES; j++)
        to_mean[j] = (float)(LOADINGS[j] / total);
    OK(pith_set_tensor(model, "decoder.fc1.weight", LOADINGS, FEATURES, &last_error));
    OK(pith_set_tensor(model, "encoder.fc_mu.weight", to_mean, FEATURES, &last_error));
    fill_tensor(model, "encoder.fc_logvar.bias", (float)log(widening * NOISE_VARIANCE / total));
    return model;
}

Test(linear_gaussian, under_the_true_posterior_any_number_of_draws_gives_the_nll)
{
    static const uint32_t draws[] = {1, 2, 7, 129, 300};
    pith_data data = float_rows(normal_floats((size_t)ROWS * FEATURES), ROWS, FEATURES);
    pith_model *model = linear_gaussian(&data, 1);
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        pith_evaluation result;
        OK(pith_evaluate(model, &data, draws[i], i, &result, &last_error));
        ASSERT_NEAR(result.nll, exact_nll(data.values), 1e-5);
    }
    pith_destroy(model);
}

Test(linear_gaussian, under_a_poor_posterior_the_nll_converges_and_the_loss_stays_a_bound)
{
    const double widening = 6, gap = (widening - 1 - log(widening)) / 2; /* KL(q || posterior) */
    pith_data data = float_rows(normal_floats((size_t)ROWS * FEATURES), ROWS, FEATURES);
    pith_model *model = linear_gaussian(&data, widening);
    double exact = exact_nll(data.values);
    pith_evaluation result;
    OK(pith_evaluate(model, &data, 5000, 1, &result, &last_error));
    ASSERT_NEAR(result.nll, exact, 0.008);
    ASSERT_NEAR(result.loss, exact + gap, 0.04);

    /* One sampled z a row: decoding the mean instead would come out 2.8 lower. */
    double loss = 0, one_draw = 0, three_draws = 0;
    enum { SEEDS = 100 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        OK(pith_evaluate(model, &data, 0, seed, &result, &last_error));
        cr_assert(isnan(result.nll));
        loss += result.loss / SEEDS;
        OK(pith_evaluate(model, &data, 1, seed, &result, &last_error));
        one_draw += result.nll / SEEDS;
        OK(pith_evaluate(model, &data, 3, seed, &result, &last_error));
        three_draws += result.nll / SEEDS;
    }
    ASSERT_NEAR(loss, exact + gap, 0.25);
    ASSERT_NEAR(one_draw, exact + gap, 0.25);
    cr_assert(exact + 0.1 < three_draws && three_draws < one_draw - 0.5);
    pith_destroy(model);
}
