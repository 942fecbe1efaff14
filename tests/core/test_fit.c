/* Epochs: learning, schedules, held-out rows, early stopping and divergence. */
#include "support.h"

enum { FEATURES = 24, ROWS = 200 };

typedef struct watcher {
    pith_model *model;
    char notices[2048];
    uint32_t epochs;
    float *weights[64]; /* after each epoch, from 1 */
} watcher;

static bool watch(const pith_progress *progress, void *user)
{
    watcher *w = user;
    if (progress->event == PITH_EVENT_NOTICE)
        strncat(w->notices, progress->notice, sizeof w->notices - strlen(w->notices) - 1);
    if (progress->event == PITH_EVENT_EPOCH) {
        cr_assert_eq(progress->epoch.epoch, ++w->epochs);
        w->weights[w->epochs % COUNT_OF(w->weights)] = weights_of(w->model);
    }
    return true;
}

static watcher fit(const char *settings, const pith_data *train, const pith_data *test)
{
    describe_case("%s", settings);
    watcher w = {.model = model_of(train->features, settings)};
    w.weights[0] = weights_of(w.model);
    OK(pith_fit(w.model, train, test, watch, &w, &last_error));
    return w;
}

static const pith_epoch *history_of(const pith_model *model)
{
    size_t count;
    return pith_history(model, &count);
}

Test(fit, every_objective_learns)
{
    pith_data train = pattern_rows(ROWS, FEATURES), test = pattern_rows(50, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        if (strstr(objective_at(i), "freeze=decoder"))
            continue; /* no code can make a random decoder fit */
        char settings[256];
        snprintf(settings, sizeof settings, "hidden=16 latent=3 batch-size=20 lr=0.01 epochs=12 %s",
                 objective_at(i));
        watcher w = fit(settings, &train, &test);
        const pith_epoch *first = history_of(w.model), *last = first + 11;
        cr_assert(last->loss < first->loss - 2 && last->test_loss < first->test_loss - 1,
                  "%s: %g to %g; test %g to %g", settings, first->loss, last->loss,
                  first->test_loss, last->test_loss);
        ASSERT_NEAR(last->loss, last->reconstruction + last->kl, 1e-4);
        cr_assert(isnan(last->validation_loss));
        cr_assert_str_empty(w.notices);
        ASSERT_NEAR(info_of(w.model).steps, 120, 0);
        pith_destroy(w.model);
    }
}

Test(fit, the_seed_decides_the_bits_and_test_data_does_not)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *first = fit("hidden=8 epochs=2 seed=5", &data, NULL).model;
    pith_model *tested = fit("hidden=8 epochs=2 seed=5", &data, &data).model;
    pith_model *other = fit("hidden=8 epochs=2 seed=4294967301", &data, NULL).model;
    cr_assert(same_weights(first, tested));
    cr_assert_not(same_weights(first, other));
    pith_destroy(first);
    pith_destroy(tested);
    pith_destroy(other);
}

Test(fit, weights_start_uniform_within_one_over_the_root_of_the_inputs)
{
    pith_model *model = model_of(300, "hidden=200 latent=150");
    const float *weights = weights_of(model);
    pith_tensor_info info;
    for (size_t i = 0, inputs = 0; pith_tensor_at(model, i, &info); i++, weights += info.count) {
        describe_case("%s", info.name);
        inputs = info.rank == 2 ? info.shape[1] : inputs;
        double sum = 0, squares = 0, count = (double)info.count;
        for (size_t j = 0; j < info.count; j++) {
            double unit = weights[j] * sqrt((double)inputs);
            ASSERT_NEAR(unit, 0, 1 + 1e-6);
            sum += unit;
            squares += unit * unit;
        }
        ASSERT_NEAR(sum / count, 0, 2.4 / sqrt(count));
        ASSERT_NEAR(squares / count, 1.0 / 3, 1.2 / sqrt(count));
    }
    pith_destroy(model);
}

/* With one-hot rows, a row that is used in a step moves its own encoder weight and no other. */
static size_t rows_moved(const watcher *w, uint32_t epoch, size_t rows, bool *moved)
{
    size_t first = tensor_offset(w->model, "encoder.fc_mu.weight", NULL), count = 0;
    for (size_t row = 0; row < rows; row++)
        count += moved[row] = w->weights[epoch][first + row] != w->weights[0][first + row];
    return count;
}

static pith_data one_hot_rows(size_t rows)
{
    float *values = FLOATS(rows * rows);
    for (size_t row = 0; row < rows; row++)
        values[row * rows + row] = 1;
    return float_rows(values, rows, rows);
}

Test(fit, an_epoch_uses_every_row_but_the_held_out_ones)
{
    enum { MOST = 130 };
    for (size_t rows = 10; rows <= MOST; rows += 17) {
        pith_data data = one_hot_rows(rows);
        watcher w = fit("hidden=none latent=1 batch-size=16 epochs=3 validation=0.2", &data, NULL);
        size_t held[MOST], count = pith_validation_rows(w.model, rows, held);
        bool moved[MOST];
        ASSERT_NEAR(count, 0.2 * (double)rows, 1);
        ASSERT_NEAR(rows_moved(&w, 1, rows, moved), rows - count, 0);
        ASSERT_NEAR(rows_moved(&w, 3, rows, moved), rows - count, 0);
        for (size_t i = 0; i < count; i++)
            cr_assert(held[i] < rows && !moved[held[i]]);
        pith_destroy(w.model);
    }
}

Test(fit, the_validation_loss_is_that_of_the_held_out_rows)
{
    pith_data data = pattern_rows(ROWS, FEATURES), held = data;
    pith_model *model = fit("model=ae hidden=8 epochs=1 validation=0.25", &data, NULL).model;
    size_t indices[ROWS], in_first_half = 0;
    held.rows = pith_validation_rows(model, ROWS, indices);
    held.select = indices;
    for (size_t i = 0; i < held.rows; i++)
        in_first_half += indices[i] < ROWS / 2;
    ASSERT_NEAR(in_first_half, 25, 10);
    pith_evaluation result;
    OK(pith_evaluate(model, &held, 0, 0, &result, &last_error));
    ASSERT_NEAR(history_of(model)->validation_loss, result.loss, 1e-5);
    pith_destroy(model);
}

Test(fit, a_time_series_holds_out_its_tail)
{
    pith_model *model = model_of(FEATURES, "hidden=8 window=4 validation=0.1");
    size_t indices[ROWS];
    cr_assert_eq(pith_validation_rows(model, ROWS, indices), 20);
    for (size_t i = 0; i < 20; i++)
        ASSERT_NEAR(indices[i], 180 + i, 0);
    pith_destroy(model);
}

/* Under a steady gradient, Adam moves a weight by its rate in each step: here, one an epoch. */
static double rate_in_step(const watcher *w, uint32_t step)
{
    size_t bias = tensor_offset(w->model, "decoder.fc2.bias", NULL);
    return w->weights[step][bias] - w->weights[step - 1][bias];
}

Test(fit, the_rate_warms_up_linearly_and_falls_along_a_cosine)
{
    pith_data far = float_rows((const float[]){1000}, 1, 1);
    const char *job =
        "model=ae hidden=1 activation=tanh scaling=none likelihood=l1 fixed-scale=1 lr=0.01";
    char settings[256];
    snprintf(settings, sizeof settings, "%s epochs=8 lr-warmup=4", job);
    watcher w = fit(settings, &far, NULL);
    for (uint32_t step = 1; step <= 8; step++)
        ASSERT_NEAR(rate_in_step(&w, step), 0.01 * fmin(step / 4.0, 1), 1e-6);
    pith_destroy(w.model);

    snprintf(settings, sizeof settings, "%s epochs=20 lr-schedule=cosine", job);
    w = fit(settings, &far, NULL);
    for (uint32_t step = 1; step <= 20; step++)
        ASSERT_NEAR(rate_in_step(&w, step), 0.005 * (1 + cos(M_PI * (step - 1) / 20)), 1e-6);
    pith_destroy(w.model);
}

typedef struct beta_watcher {
    pith_model *model;
    double betas[8];
} beta_watcher;

/* With a zero decoder and a mean of 1, the mean's gradient is beta. */
static bool read_beta(const pith_progress *progress, void *user)
{
    beta_watcher *w = user;
    if (progress->event == PITH_EVENT_EPOCH)
        w->betas[progress->epoch.epoch - 1] =
            gradients_of(w->model)[tensor_offset(w->model, "encoder.fc_mu.bias", NULL)];
    return true;
}

Test(fit, beta_rises_linearly_by_step_and_the_reported_loss_ignores_it)
{
    pith_config config =
        config_of(1, "hidden=none latent=1 batch-size=1 epochs=4 beta=3 kl-warmup=3 lr=1e-12");
    beta_watcher w = {.model = model_from(&config, (pith_options){.keep_gradients = true})};
    pith_data data = float_rows(FLOATS(10), 10, 1);
    OK(pith_adapt(w.model, &data, &last_error));
    set_weights(w.model, FLOATS(info_of(w.model).parameters));
    fill_tensor(w.model, "encoder.fc_mu.bias", 1);
    OK(pith_fit(w.model, &data, NULL, read_beta, &w, &last_error));
    for (size_t epoch = 0; epoch < 4; epoch++) {
        ASSERT_NEAR(w.betas[epoch], fmin((double)epoch + 0.9, 3), 1e-5);
        ASSERT_NEAR(history_of(w.model)[epoch].loss, M_LN2 + 0.5, 1e-5);
    }
    pith_destroy(w.model);
}

/* The test rows are the training rows' opposite, so the test loss only rises. */
static watcher fit_against_the_test(const char *settings)
{
    pith_data train = float_rows((const float[]){1, 1, 1, 1, 1, 1, 1, 1}, 2, 4);
    pith_data test = float_rows(FLOATS(2000), 500, 4);
    return fit(settings, &train, &test);
}

Test(fit, early_stopping_leaves_the_best_weights_in_use)
{
    pith_data train = random_rows(30, FEATURES, 0.5), test = random_rows(30, FEATURES, 0.5);
    watcher w = fit("model=ae hidden=64 batch-size=10 lr=0.01 epochs=60 patience=4", &train, &test);
    pith_info info = info_of(w.model);
    cr_assert(info.stopped_early && info.best_epoch > 1 && info.epochs == info.best_epoch + 4);
    const pith_epoch *history = history_of(w.model), *best = history + info.best_epoch - 1;
    for (size_t i = 0; i < info.epochs; i++)
        cr_assert_geq(history[i].test_loss, best->test_loss);
    pith_model *loaded = saved_and_loaded(w.model, (pith_options){.inference_only = true});
    cr_assert(same_weights(loaded, w.model));
    pith_evaluation result;
    OK(pith_evaluate(loaded, &test, 0, 0, &result, &last_error));
    ASSERT_NEAR(result.loss, best->test_loss, 1e-5);
    pith_destroy(loaded);
    pith_destroy(w.model);
}

Test(fit, patience_starts_counting_after_the_kl_warm_up)
{
    watcher plain = fit_against_the_test("hidden=4 latent=1 lr=0.1 patience=2");
    watcher warmed = fit_against_the_test("hidden=4 latent=1 lr=0.1 patience=2 kl-warmup=6");
    ASSERT_NEAR(plain.epochs, 3, 0);
    ASSERT_NEAR(info_of(warmed.model).best_epoch, 6, 0);
    ASSERT_NEAR(warmed.epochs, 8, 0);
    pith_destroy(plain.model);
    pith_destroy(warmed.model);
}

Test(fit, a_warm_up_longer_than_the_run_gives_a_notice)
{
    watcher w = fit_against_the_test("hidden=4 epochs=3 kl-warmup=5");
    cr_assert(strstr(w.notices, "kl-warmup"), "%s", w.notices);
    cr_assert_eq(w.epochs, 3);
    pith_destroy(w.model);
}

Test(fit, patience_with_nothing_to_watch_is_refused)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *model = model_of(FEATURES, "hidden=8 patience=2");
    REFUSED(PITH_INVALID, "patience", pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    pith_destroy(model);
}

Test(fit, divergence_stops_training_and_says_what_to_try)
{
    pith_data data = table_rows(ROWS, FEATURES);
    pith_model *model = model_of(FEATURES, "hidden=32,32 batch-size=10 scaling=none likelihood=mse "
                                           "fixed-scale=1 lr=1000 epochs=20");
    REFUSED(PITH_DIVERGED, "lr", pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    cr_assert_lt(info_of(model).epochs, 20);
    pith_destroy(model);
}

Test(fit, a_long_history_keeps_evenly_spaced_epochs_and_the_last)
{
    pith_data data = random_rows(1, 2, 1);
    pith_model *model = model_of(2, "hidden=none latent=1 epochs=2501");
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    size_t count;
    const pith_epoch *history = pith_history(model, &count);
    cr_assert(count >= PITH_MAX_HISTORY / 2 && count <= PITH_MAX_HISTORY);
    cr_assert_eq(history[count - 1].epoch, 2501);
    for (size_t i = 2; i + 1 < count; i++)
        ASSERT_NEAR(history[i].epoch - history[i - 1].epoch, history[1].epoch - history[0].epoch,
                    0);
    pith_destroy(model);
}

Test(fit, a_high_beta_collapses_the_posterior_and_free_bits_cure_it)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    const char *job = "hidden=16 latent=2 batch-size=20 lr=0.01 epochs=30 beta=200";
    for (uint32_t cured = 0; cured < 2; cured++) {
        char settings[256];
        snprintf(settings, sizeof settings, "%s free-bits=%g", job, 0.5 * cured);
        pith_model *model = fit(settings, &data, NULL).model;
        pith_evaluation result;
        OK(pith_evaluate(model, &data, 0, 0, &result, &last_error));
        cr_assert_eq(result.active_units, 2 * cured);
        cr_assert_lt(result.kl, cured ? 2 * 0.5 : 0.01);
        pith_destroy(model);
    }
}

Test(fit, a_new_rate_and_beta_apply_from_the_next_step_and_are_saved)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *changed = model_of(FEATURES, "hidden=8 lr=0.01"),
               *old = model_of(FEATURES, "hidden=8 lr=0.01");
    pith_model *made = model_of(FEATURES, "hidden=8 lr=0.002 beta=3");
    OK(pith_set_lr(changed, 0.002, &last_error));
    OK(pith_set_beta(changed, 3, &last_error));
    REFUSED(PITH_INVALID, "lr", pith_set_lr(changed, -1, &last_error));
    REFUSED(PITH_INVALID, "beta", pith_set_beta(changed, NAN, &last_error));
    OK(pith_train_step(changed, &data, NULL, &last_error));
    OK(pith_train_step(made, &data, NULL, &last_error));
    OK(pith_train_step(old, &data, NULL, &last_error));
    cr_assert(same_files(changed, made));
    cr_assert_not(same_weights(changed, old));
    pith_destroy(changed);
    pith_destroy(made);
    pith_destroy(old);
}

static bool change_after_two_epochs(const pith_progress *progress, void *model)
{
    if (progress->event == PITH_EVENT_EPOCH && progress->epoch.epoch == 2) {
        OK(pith_set_lr(model, 1e-7, &last_error));
        OK(pith_set_beta(model, 1e6, &last_error));
    }
    return true;
}

Test(fit, the_callback_may_change_the_rate_and_beta)
{
    const char *job = "hidden=8 batch-size=20 lr=0.01 epochs=2";
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *paused = fit(job, &data, NULL).model, *model = model_of(FEATURES, job);
    OK(pith_set_epochs(model, 3, &last_error));
    OK(pith_fit(model, &data, NULL, change_after_two_epochs, model, &last_error));
    double moved = relative_error(weights_of(model), weights_of(paused), info_of(model).parameters);
    cr_assert(moved > 0 && moved < 1e-4, "%g", moved);

    OK(pith_set_epochs(paused, 3, &last_error));
    OK(pith_set_lr(paused, 1e-7, &last_error));
    OK(pith_set_beta(paused, 1e6, &last_error));
    OK(pith_fit(paused, &data, NULL, NULL, NULL, &last_error));
    cr_assert(same_files(paused, model));
    pith_destroy(paused);
    pith_destroy(model);
}
