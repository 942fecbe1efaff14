/* Evaluating, encoding, decoding and sampling agree with one another. */
#include "support.h"

enum { FEATURES = 24, LATENT = 4, ROWS = 700, CELLS = ROWS * FEATURES, CODES = ROWS * LATENT };

static pith_model *trained_on(const pith_data *data, const char *objective)
{
    char settings[256];
    snprintf(settings, sizeof settings, "hidden=16 latent=4 batch-size=50 lr=0.02 epochs=6 %s",
             objective);
    describe_case("%s", settings);
    pith_model *model = model_of(data->features, settings);
    OK(pith_fit(model, data, NULL, NULL, NULL, &last_error));
    return model;
}

Test(inference, reconstructing_is_decoding_the_means_for_one_row_or_many)
{
    pith_data data = pattern_rows(ROWS, FEATURES), last = some_rows(data, ROWS - 1, 1);
    float *codes = FLOATS(CODES), *decoded = FLOATS(CELLS), *rebuilt = FLOATS(CELLS);
    for (size_t i = 0; objective_at(i); i++) {
        pith_model *model = trained_on(&data, objective_at(i));
        pith_model *light = saved_and_loaded(model, (pith_options){.inference_only = true});
        OK(pith_encode(model, &data, codes, NULL, &last_error));
        OK(pith_decode(model, codes, data.labels, ROWS, decoded, &last_error));
        OK(pith_reconstruct(light, &data, rebuilt, &last_error));
        ASSERT_NEAR(relative_error(rebuilt, decoded, CELLS), 0, 1e-5);
        OK(pith_reconstruct(model, &last, rebuilt, &last_error));
        ASSERT_NEAR(relative_error(rebuilt, decoded + CELLS - FEATURES, FEATURES), 0, 1e-5);
        pith_destroy(light);
        pith_destroy(model);
    }
}

Test(inference, outputs_are_in_the_units_of_the_data)
{
    static const struct {
        const char *settings;
        float expected; /* from a decoder's output of 0.5 */
    } cases[] = {{"hidden=none", 158.7271F},
                 {"hidden=none likelihood=l1", 127.5F},
                 {"hidden=none likelihood=mse scaling=standard", 25},
                 {"hidden=none likelihood=mse scaling=none", 0.5F}};
    pith_data data = {
        .values = (const uint8_t[]){10, 30}, .type = PITH_U8, .rows = 2, .features = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pith_model *model = model_of(1, cases[i].settings);
        OK(pith_adapt(model, &data, &last_error));
        fill_tensor(model, "decoder.fc1.weight", 0);
        fill_tensor(model, "decoder.fc1.bias", 0.5F);
        float rebuilt[2], sample;
        OK(pith_reconstruct(model, &data, rebuilt, &last_error));
        OK(pith_sample(model, 1, NULL, 1, &sample, &last_error));
        ASSERT_NEAR(rebuilt[1], cases[i].expected, 1e-4);
        ASSERT_NEAR(sample, cases[i].expected, 1e-4);
        pith_destroy(model);
    }
}

Test(inference, the_statistics_of_units_are_those_of_the_codes)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *model = trained_on(&data, "beta=3");
    float *means = FLOATS(CODES), *log_variances = FLOATS(CODES);
    OK(pith_encode(model, &data, means, log_variances, &last_error));
    pith_evaluation result;
    OK(pith_evaluate(model, &data, 0, 1, &result, &last_error));
    double total = 0, active = 0;
    for (size_t unit = 0; unit < LATENT; unit++) {
        double sum = 0, squares = 0, kl = 0;
        for (size_t i = unit; i < CODES; i += LATENT) {
            sum += means[i];
            squares += pow(means[i], 2);
            kl += (pow(means[i], 2) + expm1((double)log_variances[i]) - log_variances[i]) / 2;
        }
        double variance = squares / ROWS - pow(sum / ROWS, 2);
        ASSERT_NEAR(result.kl_per_unit[unit], kl / ROWS, 1e-5);
        ASSERT_NEAR(result.variance_per_unit[unit], variance, 1e-5);
        total += kl / ROWS;
        active += variance > PITH_ACTIVE_VARIANCE;
    }
    ASSERT_NEAR(result.rows, ROWS, 0);
    ASSERT_NEAR(result.active_units, active, 0);
    ASSERT_NEAR(result.loss, result.reconstruction + total, 1e-4);
    pith_destroy(model);
}

Test(inference, samples_are_decoded_normal_draws_that_the_seed_decides)
{
    enum { DRAWS = 5000 };
    pith_model *model = model_of(1, "hidden=none latent=1 scaling=none likelihood=mse");
    fill_tensor(model, "decoder.fc1.weight", 1);
    fill_tensor(model, "decoder.fc1.bias", 0);
    float *z = FLOATS(DRAWS), again[3], other[3];
    OK(pith_sample(model, DRAWS, NULL, 4, z, &last_error));
    OK(pith_sample(model, 3, NULL, 4, again, &last_error));
    OK(pith_sample(model, 3, NULL, 5, other, &last_error));
    cr_assert(same_bits(z, again, sizeof again) && !same_bits(z, other, sizeof other));
    double sum = 0, squares = 0, repeats = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        sum += z[i];
        squares += z[i] * z[i];
        repeats += z[i] == z[0];
    }
    ASSERT_NEAR(sum / DRAWS, 0, 0.05);
    ASSERT_NEAR(squares / DRAWS, 1, 0.07);
    ASSERT_NEAR(repeats, 1, 0);
    pith_destroy(model);
}

Test(inference, a_conditional_model_samples_the_class_asked_for_or_each_in_turn)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *model = trained_on(&data, "classes=4 beta=5");
    float *out = FLOATS(CELLS);
    for (int asked = 0; asked < 2; asked++) {
        OK(pith_sample(model, ROWS, asked ? data.labels : NULL, 1, out, &last_error));
        double right = 0;
        for (size_t i = 0; i < CELLS; i++) {
            size_t label = asked ? (size_t)data.labels[i / FEATURES] : i / FEATURES % 4;
            right += (out[i] > 127) == (i % 4 == label);
        }
        ASSERT_NEAR(right / CELLS, 1, 0.01);
    }
    pith_destroy(model);
}

static bool always(void *calls) { return ++*(int *)calls; }

Test(inference, a_long_call_can_be_cancelled_and_the_model_goes_on)
{
    int calls = 0;
    pith_config config = config_of(FEATURES, "hidden=16");
    pith_model *model =
        model_from(&config, (pith_options){.cancelled = always, .cancelled_user = &calls});
    pith_data data = pattern_rows(ROWS, FEATURES), one = some_rows(data, 0, 1);
    pith_evaluation result;
    REFUSED(PITH_STOPPED, "", pith_evaluate(model, &data, 50000, 1, &result, &last_error));
    cr_assert_eq(calls, 1);
    OK(pith_train_step(model, &one, NULL, &last_error));
    pith_destroy(model);
}

Test(inference, calls_that_the_model_cannot_serve_are_refused)
{
    pith_data data = pattern_rows(5, FEATURES);
    pith_model *model = model_of(FEATURES, "model=ae hidden=8 latent=4 batch-size=4");
    pith_model *light = saved_and_loaded(model, (pith_options){.inference_only = true});
    float *out = FLOATS(CELLS);
    REFUSED(PITH_INVALID, "", pith_encode(model, &data, out, out + CODES, &last_error));
    REFUSED(PITH_INVALID, "inference", pith_train_step(light, &data, NULL, &last_error));
    REFUSED(PITH_INVALID, "batch", pith_replay_step(model, &data, NULL, true, NULL, &last_error));
    REFUSED(PITH_INVALID, "keep_gradients",
            pith_get_gradient(model, "encoder.fc1.bias", out, 8, &last_error));
    REFUSED(PITH_INVALID, "fc9", pith_get_tensor(model, "encoder.fc9.bias", out, 8, &last_error));
    REFUSED(PITH_INVALID, "8", pith_set_tensor(model, "encoder.fc1.bias", out, 7, &last_error));
    out[2] = NAN;
    REFUSED(PITH_BAD_DATA, "", pith_decode(model, out, NULL, 1, out + CODES, &last_error));
    pith_destroy(light);
    pith_destroy(model);
}
