/* Anomaly scores and their threshold. */
#include "support.h"

enum { FEATURES = 6, ROWS = 500 };

static pith_model *detector(const char *objective)
{
    char settings[256];
    snprintf(settings, sizeof settings,
             "hidden=12 latent=1 batch-size=25 lr=0.01 epochs=15 lr-schedule=cosine "
             "likelihood=gaussian scaling=standard missing=true %s",
             objective);
    describe_case("%s", settings);
    pith_model *model = model_of(FEATURES, settings);
    pith_data train = table_rows(ROWS, FEATURES), held_out = table_rows(ROWS, FEATURES);
    OK(pith_fit(model, &train, NULL, NULL, NULL, &last_error));
    OK(pith_calibrate(model, &held_out, 0.01, &last_error));
    return model;
}

static float *scores_of(pith_model *model, pith_data data)
{
    float *scores = FLOATS(data.rows);
    OK(pith_score(model, &data, scores, NULL, &last_error));
    return scores;
}

Test(score, a_row_scores_the_same_wherever_it_stands)
{
    static const char *const objectives[] = {"", "model=ae", "denoise=0.2 samples=3 iwae=true"};
    pith_data data = table_rows(ROWS, FEATURES), reversed = some_rows(data, 0, ROWS);
    for (size_t i = 0; i < ROWS; i++)
        ((size_t *)reversed.select)[i] = ROWS - 1 - i;
    for (size_t i = 0; i < COUNT_OF(objectives); i++) {
        pith_model *model = detector(objectives[i]);
        pith_model *light = saved_and_loaded(model, (pith_options){.inference_only = true});
        const float *forwards = scores_of(model, data), *backwards = scores_of(light, reversed);
        for (size_t row = 0; row < ROWS; row++)
            ASSERT_NEAR(backwards[ROWS - 1 - row], forwards[row], 1e-4);
        for (size_t row = 0; row < ROWS; row += 99)
            ASSERT_NEAR(scores_of(model, some_rows(data, row, 1))[0], forwards[row], 1e-4);
        pith_destroy(light);
        pith_destroy(model);
    }
}

Test(score, scores_are_the_nll)
{
    pith_model *model = detector("");
    pith_data data = table_rows(100, FEATURES);
    const float *scores = scores_of(model, data);
    double mean = 0;
    for (size_t row = 0; row < data.rows; row++)
        mean += scores[row] / (double)data.rows;
    pith_evaluation result;
    OK(pith_evaluate(model, &data, 500, 1, &result, &last_error));
    ASSERT_NEAR(mean, result.nll, 0.1);
    pith_destroy(model);
}

Test(score, fresh_normal_rows_raise_false_alarms_at_the_rate_asked_for)
{
    enum { MANY = 4000 };
    pith_model *model = detector("");
    pith_data held_out = table_rows(MANY, FEATURES);
    OK(pith_calibrate(model, &held_out, 0.01, &last_error));
    pith_calibration calibration = pith_get_calibration(model);
    const float *scores = scores_of(model, table_rows(MANY, FEATURES));
    double alarms = 0;
    for (size_t row = 0; row < MANY; row++)
        alarms += scores[row] > calibration.threshold;
    ASSERT_NEAR(alarms / MANY, 0.01, 0.006);
    ASSERT_NEAR(calibration.false_alarms, 0.01, 3e-4);
    pith_destroy(model);
}

Test(score, too_few_rows_say_what_rate_they_allow_and_training_clears_the_threshold)
{
    pith_model *model = detector("");
    pith_data few = table_rows(19, FEATURES);
    OK(pith_calibrate(model, &few, 0.01, &last_error));
    pith_model *loaded = saved_and_loaded(model, (pith_options){0});
    pith_calibration calibration = pith_get_calibration(loaded);
    ASSERT_NEAR(calibration.false_alarms, 1.0 / 20, 1e-9);
    ASSERT_NEAR(calibration.threshold, pith_get_calibration(model).threshold, 0);
    const float *scores = scores_of(loaded, few);
    for (size_t row = 0; row < few.rows; row++)
        cr_assert_leq(scores[row], calibration.threshold);

    REFUSED(PITH_INVALID, "", pith_calibrate(model, &few, 1.5, &last_error));
    OK(pith_train_step(model, &few, NULL, &last_error));
    cr_assert(calibration.rows == 19 && pith_get_calibration(model).rows == 0);
    pith_destroy(loaded);
    pith_destroy(model);
}

static void check_calibrated_on(pith_model *model, pith_calibration_source source, pith_data rows)
{
    pith_calibration fitted = pith_get_calibration(model);
    cr_assert(fitted.source == source && fitted.rows == rows.rows && fitted.asked == 0.05);
    OK(pith_calibrate(model, &rows, 0.05, &last_error));
    ASSERT_NEAR(fitted.threshold, pith_get_calibration(model).threshold, 1e-4);
}

Test(score, a_fitted_model_is_calibrated_on_the_rows_furthest_from_its_training)
{
    pith_data train = table_rows(ROWS, FEATURES), test = table_rows(70, FEATURES), held_out = train;
    pith_model *model = detector("validation=0.2");
    size_t indices[ROWS];
    held_out.rows = pith_validation_rows(model, ROWS, indices);
    held_out.select = indices;
    OK(pith_calibrate_fitted(model, &train, &test, 0.05, &last_error));
    check_calibrated_on(model, PITH_FROM_VALIDATION, held_out);
    pith_destroy(model);

    model = detector("");
    OK(pith_calibrate_fitted(model, &train, &test, 0.05, &last_error));
    check_calibrated_on(model, PITH_FROM_TEST, test);
    OK(pith_calibrate_fitted(model, &train, NULL, 0.05, &last_error));
    check_calibrated_on(model, PITH_FROM_TRAINING, train);
    pith_destroy(model);
}

typedef struct calibrating {
    pith_model *model;
    const pith_data *train;
    double threshold;
} calibrating;

static bool calibrate_each_epoch(const pith_progress *progress, void *user)
{
    calibrating *c = user;
    if (progress->event == PITH_EVENT_EPOCH) {
        OK(pith_calibrate_fitted(c->model, c->train, NULL, 0.1, &last_error));
        c->threshold = pith_get_calibration(c->model).threshold;
    }
    return true;
}

Test(score, calibrating_in_the_callback_uses_the_best_weights_and_leaves_training_alone)
{
    const char *job =
        "model=ae hidden=64 batch-size=10 lr=0.02 epochs=99 validation=0.3 patience=4";
    pith_data train = random_rows(40, 24, 0.5);
    calibrating c = {model_of(24, job), &train, NAN};
    pith_model *undisturbed = model_of(24, job);
    OK(pith_fit(c.model, &train, NULL, calibrate_each_epoch, &c, &last_error));
    OK(pith_fit(undisturbed, &train, NULL, NULL, NULL, &last_error));
    OK(pith_calibrate_fitted(undisturbed, &train, NULL, 0.1, &last_error));
    cr_assert(info_of(undisturbed).stopped_early && same_files(c.model, undisturbed));
    ASSERT_NEAR(c.threshold, pith_get_calibration(undisturbed).threshold, 0);
    pith_destroy(undisturbed);
    pith_destroy(c.model);
}

Test(score, the_odd_feature_is_blamed_and_a_missing_one_costs_the_usual)
{
    pith_model *model = detector("");
    /* A typical row; then with a spike, with a wild value, with a hole, and with nothing. */
    float rows[5][FEATURES], scores[5], excess[5][FEATURES], filled[5][FEATURES];
    for (size_t j = 0; j < FEATURES; j++) {
        rows[0][j] = rows[1][j] = rows[2][j] = rows[3][j] = 10.2F * (float)(j + 1);
        rows[4][j] = NAN;
    }
    rows[1][2] += 9;
    rows[2][2] = 1e30F;
    rows[3][2] = NAN;
    pith_data data = float_rows(rows[0], 5, FEATURES);
    OK(pith_score(model, &data, scores, excess[0], &last_error));
    double threshold = pith_get_calibration(model).threshold;
    cr_assert(scores[0] < threshold && scores[1] > threshold && scores[2] > scores[1]);
    for (size_t j = 0; j < FEATURES; j++)
        cr_assert(j == 2 || excess[1][j] < excess[1][2] / 3);
    ASSERT_NEAR(excess[3][2], 0, 1e-6);
    ASSERT_NEAR(scores[3], scores[0] - excess[0][2], 0.5);
    cr_assert(isnan(scores[4]));

    data = some_rows(data, 3, 1);
    OK(pith_reconstruct(model, &data, filled[0], &last_error));
    ASSERT_NEAR(filled[0][2], rows[0][2], 0.7);
    pith_destroy(model);
}
