/* Follows every remedy of a finding, as its text gives it, on a case that raises the finding. */
#include "synthetic.h"

#define SETTLED "shape=8x8 epochs=40 lr-schedule=cosine "

enum { SAMPLES = 400 };

typedef struct trial {
    const char *id;
    pith_data train, test;
    bool watches_test; /* training sees the test rows' loss */
    const char *settings;
    size_t remedies; /* that the finding must give */
} trial;

typedef struct outcome {
    pith_model *model;
    pith_evaluation evaluation;
    pith_diagnosis diagnosis;
    const pith_finding *finding; /* NULL if it is not raised */
} outcome;

static outcome *run(const trial *t, const char *changes)
{
    char all[400];
    snprintf(all, sizeof all, "%s %s", t->settings, changes);
    outcome *o = scratch(1, sizeof *o);
    o->model = fitted_model(&t->train, t->watches_test ? &t->test : NULL, all);
    OK(pith_evaluate(o->model, &t->test, 0, 0, &o->evaluation, &last_error));
    OK(pith_diagnose(o->model, &t->test, &o->evaluation, NULL, NULL, &o->diagnosis, &last_error));
    for (size_t i = 0; i < o->diagnosis.count; i++) {
        if (strcmp(o->diagnosis.findings[i].id, t->id) == 0)
            o->finding = &o->diagnosis.findings[i];
    }
    return o;
}

/* The mean distance from each of some rows to the nearest of others. */
static double distance(const float *rows, const float *others, size_t features)
{
    double sum = 0;
    for (size_t row = 0; row < SAMPLES; row++) {
        double least = INFINITY;
        for (size_t other = 0; other < SAMPLES; other++)
            least = fmin(least, squared_distance(rows + row * features, others + other * features,
                                                 features));
        sum += sqrt(least);
    }
    return sum / SAMPLES;
}

static void check_sampler(const trial *t, pith_model *model, bool rejection)
{
    const size_t features = t->test.features;
    float *plain = FLOATS(SAMPLES * features), *better = FLOATS(SAMPLES * features);
    OK(pith_sample(model, SAMPLES, NULL, 1, plain, &last_error));
    OK(rejection
           ? pith_sample_rejection(model, &t->train, SAMPLES, NULL, NULL, better, NULL, &last_error)
           : pith_sample_mixture(model, &t->train, 0, SAMPLES, NULL, NULL, better, &last_error));
    const float *real = t->test.values;
    const double before = distance(plain, real, features) + distance(real, plain, features);
    const double after = distance(better, real, features) + distance(real, better, features);
    cr_expect_lt(after, 0.9 * before, "%s by %s: from %g to %g", t->id,
                 rejection ? "rejection" : "mixture", before, after);
}

/* A finding that one step cannot end must at least move the right way. */
static bool is_better(const char *id, const outcome *before, const outcome *after)
{
    if (!strcmp(id, "blurry_output"))
        return after->diagnosis.sharpness > before->diagnosis.sharpness + 0.03;
    if (!strcmp(id, "overfitting") || !strcmp(id, "few_rows") || !strcmp(id, "still_improving"))
        return after->evaluation.loss < 0.98 * before->evaluation.loss;
    if (!strcmp(id, "posterior_collapse") || !strcmp(id, "unused_code") ||
        !strcmp(id, "unrelated_features"))
        return !after->finding && after->evaluation.active_units > 0;
    return !after->finding;
}

/* "--resume --epochs 20" becomes "epochs=20". */
static void check_flags(const trial *t, const outcome *before, const char *flags)
{
    char changes[128] = "", name[32], value[32];
    flags += strncmp(flags, "--resume ", 9) == 0 ? 9 : 0;
    for (int used; sscanf(flags, " --%31[^ `]%n", name, &used) == 1;) {
        flags += used;
        const bool valued =
            strncmp(flags, " --", 3) != 0 && sscanf(flags, " %31[^ `]%n", value, &used) == 1;
        flags += valued ? used : 0;
        snprintf(strrchr(changes, '\0'), sizeof changes - strlen(changes), "%s=%s ", name,
                 valued ? value : "true");
    }
    cr_assert(*changes && *flags == '`', "%s: cannot follow %s", t->id, flags);
    const outcome *after = run(t, changes);
    cr_expect(is_better(t->id, before, after),
              "%s: %s does not help: loss %g to %g, sharpness %g to %g. %s", t->id, changes,
              before->evaluation.loss, after->evaluation.loss, before->diagnosis.sharpness,
              after->diagnosis.sharpness, after->finding ? after->finding->evidence : "");
    pith_destroy(after->model);
}

static void follow_remedies(trial t)
{
    const outcome *before = run(&t, "");
    cr_assert(before->finding, "%s is not raised: holes %g, mismatch %g, sharpness %g. %s", t.id,
              before->diagnosis.hole_share, before->diagnosis.sample_mismatch,
              before->diagnosis.sharpness, before->diagnosis.findings[0].evidence);
    size_t count = 0;
    for (const char *text = before->finding->remedy; (text = strchr(text, '`'));
         text = strchr(text, '`') + 1) {
        text++;
        if (strncmp(text, "pith train`", 11) == 0)
            continue;
        if (strncmp(text, "pith sample --", 14) == 0)
            check_sampler(&t, before->model, text[14] == 'r');
        else
            check_flags(&t, before, text);
        count++;
    }
    cr_expect_eq(count, t.remedies, "%s", before->finding->remedy);
    pith_destroy(before->model);
}

static void on_spots(const char *id, const char *settings, size_t remedies)
{
    follow_remedies((trial){id, spot_rows(512), spot_rows(SAMPLES), false, settings, remedies});
}

Test(remedies, for_a_heavy_kl_term)
{
    on_spots("posterior_collapse", SETTLED "beta=200", 1);
    on_spots("partial_collapse", SETTLED "latent=8 beta=8", 1);
}

Test(remedies, for_a_scale_that_is_too_wide)
{
    on_spots("posterior_collapse", SETTLED "likelihood=mse fixed-scale=3", 2);
}

static pith_data faint_spots(size_t rows)
{
    const pith_data data = spot_rows(rows);
    for (float *x = (float *)data.values; x < (float *)data.values + rows * SPOT_PIXELS; x++)
        *x = 0.46F + 0.08F * *x;
    for (float *x = (float *)data.values; x < (float *)data.values + rows * SPOT_PIXELS;
         x += SPOT_PIXELS) {
        x[0] = 0; /* so that the range is not stretched */
        x[1] = 1;
    }
    return data;
}

Test(remedies, for_grey_images_taken_as_coin_tosses)
{
    follow_remedies(
        (trial){"posterior_collapse", faint_spots(512), faint_spots(SAMPLES), false, SETTLED, 1});
}

Test(remedies, for_a_code_that_is_not_needed)
{
    on_spots("unused_code",
             SETTLED
             "epochs=10 decoder=autoregressive decoder-width=16 likelihood=mse variance-floor=0.3",
             1);
    const pith_data noise = float_rows(normal_floats(1500), 500, 3);
    follow_remedies((trial){
        "unrelated_features", noise, noise, false,
        "scaling=standard likelihood=gaussian epochs=40 lr-schedule=cosine variance-floor=1", 1});
}

Test(remedies, for_too_few_rows)
{
    follow_remedies((trial){"overfitting", coin_rows(40), coin_rows(64), true, "epochs=300", 3});
}

Test(remedies, for_a_short_run) { on_spots("still_improving", "epochs=8 lr=0.002", 1); }
Test(remedies, for_idle_units) { on_spots("unused_capacity", SETTLED "latent=8", 2); }
Test(remedies, for_holes) { on_spots("latent_holes", SETTLED "latent=6 beta=0.001", 3); }

/* Bright and dark patches of any colour, with a slope of light across each. */
static pith_data colour_patches(size_t rows)
{
    enum { SIDE = 6, FEATURES = SIDE * SIDE * 3 };
    float *values = FLOATS(rows * FEATURES);
    for (float *patch = values; patch < values + rows * FEATURES; patch += FEATURES) {
        const float level = random_chance(0.5) ? 0.1F : 0.8F, slope = random_uniform(-0.01F, 0.01F);
        const float tint[] = {random_uniform(0, 0.1F), random_uniform(0, 0.1F),
                              random_uniform(0, 0.1F)};
        for (size_t j = 0; j < FEATURES; j++)
            patch[j] = level + tint[j % 3] + slope * (float)(j / 3 % SIDE);
    }
    return float_rows(values, rows, FEATURES);
}

Test(remedies, for_samples_unlike_the_data)
{
    follow_remedies((trial){"unlike_samples", colour_patches(512), colour_patches(SAMPLES), false,
                            "shape=6x6x3 epochs=30 lr-schedule=cosine latent=8 likelihood=mse", 2});
    follow_remedies((trial){"unlike_samples", colour_patches(512), colour_patches(SAMPLES), false,
                            "shape=6x6x3 epochs=3 lr=0.003 likelihood=mse free-bits=0.5 "
                            "decoder=autoregressive decoder-width=8",
                            1});
}

/* Two small squares, anywhere. */
static pith_data squares(size_t rows)
{
    float *values = FLOATS(rows * SPOT_PIXELS);
    for (size_t i = 0; i < 2 * rows; i++) {
        float *corner =
            values + i / 2 * SPOT_PIXELS + random_between(0, 5) * SPOT_SIDE + random_between(0, 5);
        for (size_t j = 0; j < 9; j++)
            corner[j / 3 * SPOT_SIDE + j % 3] = 1;
    }
    return float_rows(values, rows, SPOT_PIXELS);
}

Test(remedies, for_blur)
{
    follow_remedies((trial){"blurry_output", squares(1024), squares(SAMPLES), false,
                            SETTLED "epochs=12 latent=2 lr=0.005", 2});
}
