/* Each finding is raised by a model that earns it, and not by one that is only a little different.
 */
#include "analysis/trend.h"
#include "synthetic.h"

#define SETTLED "shape=8x8 epochs=40 lr-schedule=cosine "

static pith_diagnosis diagnosis_of(pith_model *model, const pith_data *data)
{
    pith_evaluation evaluation;
    pith_diagnosis diagnosis;
    OK(pith_evaluate(model, data, 0, 0, &evaluation, &last_error));
    OK(pith_diagnose(model, data, &evaluation, NULL, NULL, &diagnosis, &last_error));
    pith_destroy(model);
    for (size_t i = 0; i < diagnosis.count; i++) {
        const pith_finding *f = &diagnosis.findings[i];
        cr_assert(strpbrk(f->evidence, "0123456789") && strstr(f->remedy, "--"), "%s", f->id);
        cr_assert(strrchr(f->evidence, '\0')[-1] == '.' && strrchr(f->remedy, '\0')[-1] == '.',
                  "the text of %s is cut off", f->id);
    }
    return diagnosis;
}

/* Trains on spots, and examines fresh ones. */
static pith_diagnosis diagnose_spots(size_t rows, const char *settings)
{
    pith_data train = spot_rows(rows), test = spot_rows(400);
    return diagnosis_of(fitted_model(&train, NULL, settings), &test);
}

static void expect(const pith_diagnosis *diagnosis, const char *id, bool raised)
{
    bool found = false;
    for (size_t i = 0; i < diagnosis->count; i++)
        found = found || strcmp(diagnosis->findings[i].id, id) == 0;
    cr_assert_eq(found, raised, "%s: %s; explained %g, holes %g, sharpness %g, first finding: %s",
                 current_case(), id, diagnosis->explained, diagnosis->hole_share,
                 diagnosis->sharpness, diagnosis->findings[0].evidence);
}

static void expect_on_spots(const char *id, bool raised, size_t rows, const char *settings)
{
    pith_diagnosis diagnosis = diagnose_spots(rows, settings);
    expect(&diagnosis, id, raised);
}

Test(findings, a_healthy_model_has_none)
{
    pith_diagnosis diagnosis = diagnose_spots(512, SETTLED);
    cr_assert_eq(diagnosis.count, 0, "%s", diagnosis.findings[0].evidence);
    cr_assert(diagnosis.explained > 0.9 && diagnosis.sharpness > 0.8 && diagnosis.hole_share < 0.1);
}

Test(findings, posterior_collapse)
{
    pith_diagnosis diagnosis = diagnose_spots(512, SETTLED "beta=200");
    expect(&diagnosis, "posterior_collapse", true);
    cr_assert_eq(diagnosis.count, 1);
    cr_assert(strstr(diagnosis.findings[0].remedy, "--beta 1"));
    cr_assert(!strstr(diagnosis.findings[0].remedy, "warm"));
}

Test(findings, an_autoregressive_decoder_may_need_little_of_the_code_or_none)
{
    pith_data data = coin_rows(512);
    pith_diagnosis diagnosis = diagnosis_of(
        fitted_model(&data, NULL,
                     SETTLED "epochs=5 weight-decay=2 decoder=autoregressive decoder-width=4"),
        &data);
    expect(&diagnosis, "unused_code", true);
    expect(&diagnosis, "posterior_collapse", false);
    diagnosis = diagnose_spots(
        512, SETTLED
        "epochs=10 latent=8 free-bits=0.1 binarize=true decoder=autoregressive decoder-width=8");
    expect(&diagnosis, "partial_collapse", false);
    expect(&diagnosis, "unused_capacity", false);
    expect(&diagnosis, "blurry_output", false);
}

Test(findings, no_collapse_with_free_bits_or_without_a_posterior)
{
    expect_on_spots("posterior_collapse", false, 512, SETTLED "beta=200 free-bits=0.5");
    expect_on_spots("posterior_collapse", false, 512, "model=ae epochs=2");
}

Test(findings, one_row_says_nothing_against_a_model)
{
    pith_data train = spot_rows(512), one = some_rows(train, 0, 1);
    cr_assert_eq(diagnosis_of(fitted_model(&train, NULL, SETTLED), &one).count, 0);
}

Test(findings, partial_collapse)
{
    expect_on_spots("partial_collapse", true, 512, SETTLED "latent=8 beta=8");
}

Test(findings, spare_units_are_unused_capacity_not_collapse)
{
    pith_diagnosis diagnosis = diagnose_spots(512, SETTLED "latent=8");
    expect(&diagnosis, "unused_capacity", true);
    expect(&diagnosis, "partial_collapse", false);
}

Test(findings, no_unused_capacity_in_a_tight_code)
{
    expect_on_spots("unused_capacity", false, 512, SETTLED "latent=1");
}

Test(findings, unrelated_columns_are_no_partial_collapse)
{
    enum { ROWS = 1024, COLUMNS = 8 };
    float *values = normal_floats((size_t)ROWS * COLUMNS);
    for (float *row = values; row < values + (size_t)ROWS * COLUMNS; row += COLUMNS)
        for (size_t i = 1; i < 3; i++)
            row[i] = row[0] + 0.1F * row[i];
    pith_data data = float_rows(values, ROWS, COLUMNS);
    pith_diagnosis diagnosis = diagnosis_of(
        fitted_model(&data, NULL, "scaling=standard likelihood=gaussian latent=6 epochs=30"),
        &data);
    cr_assert_lt(diagnosis.explained, 0.7);
    expect(&diagnosis, "partial_collapse", false);
    cr_assert(isnan(diagnosis.sharpness));
}

Test(findings, an_empty_code_is_a_collapse_only_if_features_are_correlated)
{
    enum { ROWS = 400, COLUMNS = 3 };
    float *values = normal_floats((size_t)ROWS * COLUMNS);
    values[0] = values[1] = 1e4F; /* a stray row makes no correlation */
    pith_data data = float_rows(values, ROWS, COLUMNS);
    for (int related = 0; related < 2; related++) {
        for (float *row = values; related && row < values + (size_t)ROWS * COLUMNS; row += COLUMNS)
            row[2] += 2 * row[1];
        pith_model *model = fitted_model(&data, NULL, "scaling=standard likelihood=mse epochs=1");
        static const char *const heads[] = {"encoder.fc_mu.weight", "encoder.fc_mu.bias",
                                            "encoder.fc_logvar.weight", "encoder.fc_logvar.bias"};
        for (size_t i = 0; i < COUNT_OF(heads); i++)
            fill_tensor(model, heads[i], 0);
        pith_diagnosis diagnosis = diagnosis_of(model, &data);
        expect(&diagnosis, "posterior_collapse", related);
        expect(&diagnosis, "unrelated_features", !related);
        expect(&diagnosis, "overfitting", false); /* for all the stray row's loss */
    }
}

Test(findings, overfitting_with_or_without_held_out_rows)
{
    pith_data train = coin_rows(32), test = coin_rows(64);
    pith_diagnosis diagnosis = diagnosis_of(fitted_model(&train, &test, "epochs=300"), &train);
    expect(&diagnosis, "overfitting", true);
    expect(&diagnosis, "still_improving", false);
    diagnosis = diagnosis_of(fitted_model(&train, NULL, "epochs=300"), &test);
    expect(&diagnosis, "overfitting", true);
}

Test(findings, no_overfitting_once_early_stopping_keeps_the_best)
{
    pith_data train = coin_rows(32), test = coin_rows(64);
    pith_diagnosis diagnosis =
        diagnosis_of(fitted_model(&train, &test, "epochs=300 patience=200"), &test);
    expect(&diagnosis, "overfitting", false);
    diagnosis = diagnosis_of(fitted_model(&train, &test, "epochs=100 patience=100"), &test);
    expect(&diagnosis, "overfitting", false);
    expect(&diagnosis, "still_improving", false);
}

Test(findings, still_improving)
{
    expect_on_spots("still_improving", true, 512, "epochs=1");
    expect_on_spots("still_improving", true, 512, "epochs=8 lr=0.002");
}

Test(findings, not_improving_once_level)
{
    expect_on_spots("still_improving", false, 512, SETTLED);
}

Test(findings, latent_holes)
{
    expect_on_spots("latent_holes", true, 512, SETTLED "latent=6 beta=0.001");
}

Test(findings, no_holes_under_the_true_bound)
{
    expect_on_spots("latent_holes", false, 512, SETTLED "latent=6");
}

Test(findings, blurry_output)
{
    pith_data data = coin_rows(512);
    pith_diagnosis diagnosis = diagnosis_of(fitted_model(&data, NULL, SETTLED "model=ae"), &data);
    expect(&diagnosis, "blurry_output", true);
    cr_assert(isnan(diagnosis.hole_share));
}

Test(findings, no_blur_in_sharp_output)
{
    expect_on_spots("blurry_output", false, 512, SETTLED "model=ae");
}

Test(findings, a_shape_must_fit_the_rows)
{
    pith_data data = spot_rows(32);
    pith_model *model = fitted_model(&data, NULL, "epochs=1");
    pith_evaluation evaluation;
    pith_diagnosis diagnosis;
    OK(pith_evaluate(model, &data, 0, 0, &evaluation, &last_error));
    REFUSED(PITH_INVALID, "9x9x1",
            pith_diagnose(model, &data, &evaluation, &(pith_shape){9, 9, 1}, NULL, &diagnosis,
                          &last_error));
    OK(pith_diagnose(model, &data, &evaluation, &(pith_shape){8, 8, 1}, NULL, &diagnosis,
                     &last_error));
    cr_assert(diagnosis.sharpness > 0);
    pith_destroy(model);
}

Test(trend, a_loss_near_zero_does_not_magnify_noise)
{
    pith_epoch history[8];
    for (uint32_t i = 0; i < COUNT_OF(history); i++)
        history[i] = (pith_epoch){.epoch = i + 1,
                                  .loss = 0.05F - 0.01F * i,
                                  .test_loss = NAN,
                                  .validation_loss = 0.1F + 0.02F * i};
    cr_assert_eq(pith_read_trend(history, 8, NAN, 20).verdict, TREND_SETTLED);
    history[7].validation_loss = 3;
    trend t = pith_read_trend(history, 8, NAN, 20);
    cr_assert(t.verdict == TREND_OVERTRAINED && t.earlier_epoch == 1);
}

Test(trend, a_wide_gap_is_overtraining_only_past_the_best_epoch)
{
    pith_epoch history[10];
    for (uint32_t best = 4; best <= 10; best += 6) {
        for (uint32_t i = 0; i < COUNT_OF(history); i++)
            history[i] = (pith_epoch){.epoch = i + 1,
                                      .loss = 110 - 2.0F * i,
                                      .test_loss = NAN,
                                      .validation_loss = 130 + 0.1F * fabsf(i + 1.0F - best)};
        cr_expect_eq(pith_read_trend(history, 10, NAN, 1).verdict,
                     best == 10 ? TREND_WIDE_GAP : TREND_OVERTRAINED);
    }
}

typedef struct watch {
    pith_model *model;
    uint32_t first_warning;
} watch;

static bool watch_epoch(const pith_progress *progress, void *user)
{
    watch *w = user;
    pith_finding finding;
    if (progress->event == PITH_EVENT_EPOCH && !w->first_warning &&
        pith_check_collapse(w->model, &progress->epoch, &finding)) {
        cr_assert_str_eq(finding.id, "posterior_collapse");
        w->first_warning = progress->epoch.epoch;
    }
    return true;
}

/* At 64 steps an epoch. */
static uint32_t first_warning(const char *settings)
{
    pith_data data = spot_rows(512);
    char all[128];
    snprintf(all, sizeof all, "hidden=16 latent=2 batch-size=8 epochs=8 %s", settings);
    watch w = {model_of(SPOT_PIXELS, all), 0};
    OK(pith_fit(w.model, &data, NULL, watch_epoch, &w, &last_error));
    pith_destroy(w.model);
    return w.first_warning;
}

Test(collapse_warning, comes_during_training_but_after_warm_up)
{
    cr_assert_eq(first_warning("beta=200"), 4);
    cr_assert_eq(first_warning("beta=200 kl-warmup=6"), 6);
    cr_assert_eq(first_warning("beta=200 epochs=2"), 2);
}

Test(collapse_warning, spares_healthy_models_and_plain_auto_encoders)
{
    cr_assert_eq(first_warning(""), 0);
    cr_assert_eq(first_warning("kl-warmup=4"), 0);
    cr_assert_eq(first_warning("model=ae"), 0);
}
