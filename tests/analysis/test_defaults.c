/* With no settings, ordinary images and tables get a model that works and raises no problem. */
#include "synthetic.h"

/* The defaults for `data` under `choices`, such as "epochs=5 likelihood=l1". */
static pith_config defaults_for(const pith_data *data, const char *choices)
{
    char list[256], *rest = list;
    const char *names[8], *texts[8];
    size_t count = 0;
    describe_case("%s", choices);
    snprintf(list, sizeof list, "%s", choices);
    for (char *pair; (pair = strsep(&rest, " ")) && *pair; count++) {
        names[count] = strsep(&pair, "=");
        texts[count] = pair;
    }
    pith_config config;
    OK(pith_config_for_data(&config, data, NULL, false, names, texts, count, &last_error));
    return config;
}

static bool forbid_warning(const pith_progress *progress, void *model)
{
    pith_finding finding;
    if (progress->event == PITH_EVENT_EPOCH)
        cr_assert_not(pith_check_collapse(model, &progress->epoch, &finding), "%s",
                      finding.evidence);
    return true;
}

static pith_model *trained(const pith_data *data, const char *choices)
{
    pith_config config = defaults_for(data, choices);
    pith_model *model = model_from(&config, (pith_options){.threads = 1});
    OK(pith_fit(model, data, NULL, forbid_warning, model, &last_error));
    return model;
}

static pith_diagnosis diagnose(pith_model *model, const pith_data *data)
{
    pith_evaluation evaluation;
    pith_diagnosis diagnosis;
    OK(pith_evaluate(model, data, 0, 0, &evaluation, &last_error));
    OK(pith_diagnose(model, data, &evaluation, NULL, NULL, &diagnosis, &last_error));
    return diagnosis;
}

/* Returns the share of the variance that is kept. */
static double expect_no_problem(pith_model *model, const pith_data *data, const char *name)
{
    pith_diagnosis diagnosis = diagnose(model, data);
    for (size_t i = 0; i < diagnosis.count; i++)
        cr_expect_eq(diagnosis.findings[i].severity, PITH_SEVERITY_NOTE, "%s: %s", name,
                     diagnosis.findings[i].evidence);
    return diagnosis.explained;
}

/* ---- Images ---- */

#define IMAGES "shape=8x8 "

/* Spots that run from `ground` to `peak`, with noise of 2% of that contrast. */
static pith_data grey_spots(size_t rows, float ground, float peak)
{
    pith_data data = spot_rows(rows);
    float *values = (float *)data.values;
    for (size_t i = 0; i < rows * SPOT_PIXELS; i++)
        values[i] = ground + (peak - ground) * (values[i] + 0.02F * random_normal());
    data.labels = NULL;
    return data;
}

/* Spots of ink on a plain ground. */
static pith_data ink_spots(size_t rows, float ground, float ink)
{
    pith_data data = spot_rows(rows);
    float *values = (float *)data.values;
    for (size_t i = 0; i < rows * SPOT_PIXELS; i++)
        values[i] = values[i] > 0.5F ? ink : ground;
    data.labels = NULL;
    return data;
}

Test(image_defaults, many_images_of_ink_keep_the_reference_job_in_any_units)
{
    static const float levels[][2] = {{0, 1}, {0, 255}, {0, 4095}, {-1, 1}, {255, 0}};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        pith_data data = ink_spots(10000, levels[i][0], levels[i][1]);
        pith_config config = defaults_for(&data, IMAGES),
                    reference = config_of(SPOT_PIXELS, "shape=8x8");
        reference.validation = config.validation;
        reference.invert = levels[i][0] > levels[i][1];
        const pith_setting *setting;
        for (size_t j = 0; (setting = pith_setting_at(j)); j++) {
            pith_setting_text got, expected;
            OK(pith_config_get(&config, setting->name, &got, &last_error));
            OK(pith_config_get(&reference, setting->name, &expected, &last_error));
            cr_expect_str_eq(got.text, expected.text, "case %zu: %s is %s", i, setting->name,
                             got.text);
        }
    }
}

Test(image_defaults, few_images_of_ink_keep_the_model_and_get_more_steps)
{
    for (size_t rows = 1; rows <= 1000; rows *= 10) {
        pith_data data = ink_spots(rows, 0, 1);
        pith_config c = defaults_for(&data, IMAGES);
        cr_expect(c.likelihood == PITH_BERNOULLI && !c.normalize && c.epochs > 60, "%zu", rows);
        cr_expect(c.hidden.width[0] == 400 && c.latent == 20 && c.batch_size == 128, "%zu", rows);
    }
}

/* Soft spots in a row of `count`, each on a ground that is quite black. */
static pith_likelihood likelihood_for_soft_spots(size_t count)
{
    pith_data data = spot_rows(200 * count);
    float *values = (float *)data.values;
    for (size_t i = 0; i < data.rows * SPOT_PIXELS; i++)
        values[i] = fmaxf(values[i] - 0.2F, 0);
    data = float_rows(values, 200, count * SPOT_PIXELS);
    return defaults_for(&data, count > 1 ? "shape=8x96" : IMAGES).likelihood;
}

Test(image_defaults, grey_shapes_on_black_are_ink_unless_the_images_are_tiny)
{
    cr_expect_eq(likelihood_for_soft_spots(12), PITH_BERNOULLI);
    cr_expect_eq(likelihood_for_soft_spots(1), PITH_MSE);
}

Test(image_defaults, a_bright_ground_is_learned_like_a_dark_one)
{
    double kept[2];
    for (int bright = 0; bright < 2; bright++) {
        seed_random(5);
        pith_data data = ink_spots(300, (float)bright, (float)!bright);
        pith_model *model = trained(&data, IMAGES);
        kept[bright] = expect_no_problem(model, &data, "ink");
        pith_destroy(model);
    }
    cr_expect(kept[0] > 0.7 && fabs(kept[0] - kept[1]) < 0.03, "%g and %g", kept[0], kept[1]);
}

Test(image_defaults, grey_images_show_their_flaws_at_any_level_and_contrast)
{
    enum { FRESH = 100, FLAWED = 20 };
    static const float levels[][2] = {{0.3F, 0.6F}, {120, 128}, {4, 20}, {3000, 2000}, {-40, -10}};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        float ground = levels[i][0], peak = levels[i][1], scores[FRESH];
        pith_data data = grey_spots(150, ground, peak), fresh = grey_spots(FRESH, ground, peak);
        pith_model *model = trained(&data, IMAGES);
        cr_expect_eq(pith_get_config(model)->likelihood, PITH_MSE, "case %zu", i);
        cr_expect_gt(expect_no_problem(model, &fresh, "grey"), 0.85, "case %zu", i);

        float *rebuilt = FLOATS((size_t)FRESH * SPOT_PIXELS), *values = (float *)fresh.values;
        OK(pith_reconstruct(model, &fresh, rebuilt, &last_error));
        double miss = sqrt(squared_distance(rebuilt, values, SPOT_PIXELS) / SPOT_PIXELS);
        cr_expect_lt(miss, 0.2 * fabsf(peak - ground), "case %zu", i);

        int32_t labels[FRESH] = {0};
        for (size_t row = 0; row < FLAWED; row++) {
            labels[row] = 1;
            for (size_t j = row % 3; j < SPOT_PIXELS; j += 9)
                values[row * SPOT_PIXELS + j] += peak - ground;
        }
        pith_ranking ranking;
        OK(pith_score(model, &fresh, scores, NULL, &last_error));
        OK(pith_rank_scores(scores, labels, FRESH, &ranking, &last_error));
        cr_expect_gt(ranking.roc_auc, 0.97, "case %zu: %g", i, ranking.roc_auc);
        pith_destroy(model);
    }
}

Test(image_defaults, small_sets_and_a_still_scene_raise_no_problem)
{
    pith_data sets[] = {grey_spots(20, 50, 200), ink_spots(20, 0, 255), ink_spots(100, 255, 0),
                        float_rows(normal_floats((size_t)100 * SPOT_PIXELS), 100, SPOT_PIXELS)};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        pith_model *model = trained(&sets[i], IMAGES);
        expect_no_problem(model, &sets[i], "small");
        pith_destroy(model);
    }
}

Test(image_defaults, give_way_to_the_users_choices)
{
    pith_data grey = grey_spots(200, 0.3F, 0.6F), ink = ink_spots(200, 0, 1);
    pith_config c = defaults_for(&grey, IMAGES);
    cr_expect(c.normalize && c.patience == c.epochs && c.epochs > 30);
    c = defaults_for(&grey, IMAGES "epochs=7");
    cr_expect(c.normalize && c.epochs == 7 && c.patience == 0);
    cr_expect_eq(defaults_for(&grey, IMAGES "validation=0").patience, 0);
    c = defaults_for(&grey, IMAGES "binarize=true");
    cr_expect(c.likelihood == PITH_BERNOULLI && !c.normalize);
    c = defaults_for(&grey, IMAGES "conv=4 likelihood=l1");
    cr_expect(c.normalize && c.hidden.count == 0 && c.likelihood == PITH_L1);
    cr_expect_not(defaults_for(&grey, IMAGES "likelihood=bernoulli").normalize);
    cr_expect_not(defaults_for(&grey, IMAGES "fixed-scale=0.1").normalize);
    cr_expect_not(defaults_for(&grey, IMAGES "scaling=standard").normalize);
    cr_expect_not(defaults_for(&ink, IMAGES "likelihood=mse").normalize);
}

Test(image_defaults, large_images_get_fewer_steps)
{
    pith_data data = random_rows(64, (size_t)256 * 256 * 3, 1);
    pith_config c = defaults_for(&data, "shape=256x256x3");
    cr_expect_leq(52.0 * c.epochs * c.features * c.hidden.width[0], 3.1e11);
    cr_expect(c.epochs >= 3 && c.lr < 1e-3);
}

/* ---- Tables ---- */

Test(table_defaults, ordinary_tables_raise_no_problem)
{
    static const struct {
        size_t rows, columns;
        bool related;
    } cases[] = {{40, 5, true},   {150, 4, true},  {120, 13, true}, {400, 30, true},
                 {3000, 6, true}, {300, 2, true},  {500, 1, false}, {300, 2, false},
                 {400, 8, false}, {130, 60, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t rows = cases[i].rows, columns = cases[i].columns;
        pith_data all = cases[i].related
                            ? table_rows(2 * rows, columns)
                            : float_rows(normal_floats(2 * rows * columns), 2 * rows, columns);
        pith_data train = some_rows(all, 0, rows), fresh = some_rows(all, rows, rows);
        char name[32];
        snprintf(name, sizeof name, "%zu by %zu", rows, columns);
        pith_model *model = trained(&train, "");
        expect_no_problem(model, &train, name);
        expect_no_problem(model, &fresh, name);
        pith_destroy(model);
    }
}

Test(table_defaults, a_table_trained_far_too_long_is_overfitted)
{
    pith_data data = table_rows(60, 20);
    pith_model *model = trained(&data, "epochs=1500 patience=0 weight-decay=0");
    pith_diagnosis diagnosis = diagnose(model, &data);
    cr_assert(diagnosis.count && diagnosis.findings[0].severity == PITH_SEVERITY_PROBLEM);
    cr_expect_str_eq(diagnosis.findings[0].id, "overfitting");
    pith_destroy(model);
}

Test(table_defaults, offsets_constants_and_outliers_leave_the_measures_alone)
{
    enum { ROWS = 400, COLUMNS = 5 };
    const float *plain = table_rows(ROWS, COLUMNS).values;
    double *values = scratch((size_t)ROWS * COLUMNS, sizeof *values), kept[2];
    pith_data data = {.values = values, .type = PITH_F64, .rows = ROWS, .features = COLUMNS};
    for (int awkward = 0; awkward < 2; awkward++) {
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
            values[i] = i % COLUMNS == 4 ? awkward * 1e12 : plain[i] + awkward * 1.7e9;
        values[7] += awkward * 1e7;
        pith_model *model = trained(&data, "epochs=60");
        kept[awkward] = expect_no_problem(model, &data, "awkward");
        pith_destroy(model);
    }
    cr_expect(kept[0] > 0.6 && fabs(kept[0] - kept[1]) < 0.05, "%g and %g", kept[0], kept[1]);
}
