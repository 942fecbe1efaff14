/* Views of data: their types, their scaling, and the values that are refused. */
#include "support.h"

enum { FEATURES = 20, ROWS = 50, CELLS = ROWS * FEATURES, LATENT = 3, CODES = ROWS * LATENT };
#define SMALL "hidden=8 latent=3 batch-size=8 epochs=1 "

static float *codes_of(pith_model *model, pith_data data)
{
    float *codes = FLOATS(data.rows * LATENT);
    OK(pith_encode(model, &data, codes, NULL, &last_error));
    return codes;
}

Test(data, an_image_is_the_same_in_every_type_and_layout)
{
    pith_data bytes = pattern_rows(ROWS, FEATURES);
    uint16_t *words = scratch(CELLS, sizeof *words);
    double *doubles = scratch(CELLS, sizeof *doubles);
    float *units = FLOATS(CELLS), *spaced = FLOATS(2 * (size_t)CELLS);
    for (size_t i = 0; i < CELLS; i++) {
        uint8_t value = ((const uint8_t *)bytes.values)[i];
        words[i] = (uint16_t)(value * 257);
        doubles[i] = value;
        units[i] = spaced[i + i / FEATURES * FEATURES] = (float)value / 255;
    }
    pith_data views[] = {bytes, bytes, bytes, bytes};
    views[0].values = words, views[0].type = PITH_U16;
    views[1].values = doubles, views[1].type = PITH_F64, views[1].full_scale = 255;
    views[2].values = units, views[2].type = PITH_F32, views[2].full_scale = 1;
    views[3] = views[2], views[3].values = spaced, views[3].stride = 2 * (size_t)FEATURES;

    pith_model *expected = model_of(FEATURES, SMALL);
    OK(pith_fit(expected, &bytes, NULL, NULL, NULL, &last_error));
    const float *codes = codes_of(expected, bytes);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        describe_case("view %zu", i);
        ASSERT_NEAR(relative_error(codes_of(expected, views[i]), codes, CODES), 0, 1e-5);
        pith_model *model = model_of(FEATURES, SMALL);
        OK(pith_fit(model, &views[i], NULL, NULL, NULL, &last_error));
        ASSERT_NEAR(relative_error(codes_of(model, views[i]), codes, CODES), 0, 1e-4);
        pith_destroy(model);
    }
    pith_destroy(expected);
}

Test(data, full_intensity_is_the_types_maximum_unless_nothing_is_above_1)
{
    pith_data data = {
        .values = (const uint8_t[]){0, 1, 2}, .type = PITH_U8, .rows = 2, .features = 1};
    cr_assert_eq(pith_data_full_scale(&data), 1);
    data.rows = 3;
    cr_assert_eq(pith_data_full_scale(&data), 255);
    data.values = (const uint16_t[]){0, 1, 2}, data.type = PITH_U16;
    cr_assert_eq(pith_data_full_scale(&data), 65535);
    data = float_rows((const float[]){0, 1, 2}, 3, 1);
    cr_assert_eq(pith_data_full_scale(&data), 0);
}

Test(data, a_selection_takes_its_labels_along_and_a_short_stride_makes_windows)
{
    pith_data data = pattern_rows(ROWS, FEATURES), chosen = data;
    pith_model *model = model_of(FEATURES, SMALL "classes=4");
    OK(pith_adapt(model, &data, &last_error));
    chosen.select = (const size_t[]){41, 7, 7, 30};
    chosen.rows = 4;
    const float *all = codes_of(model, data), *some = codes_of(model, chosen);
    for (size_t i = 0; i < chosen.rows; i++)
        ASSERT_NEAR(relative_error(some + i * LATENT, all + chosen.select[i] * LATENT, LATENT), 0,
                    1e-5);
    pith_destroy(model);

    pith_data windows = float_rows((const float[]){0, 1, 2, 3, 4, 5, 6, 7}, 3, 4);
    windows.stride = 2;
    float row[4];
    pith_data_row(&windows, 2, row);
    cr_assert(row[0] == 4 && row[3] == 7);
}

Test(data, columns_are_standardised_and_a_constant_one_stays_usable)
{
    pith_data data = float_rows((const float[]){1, 5, 3, 5}, 2, 2);
    pith_model *trained = model_of(2, SMALL "scaling=standard likelihood=gaussian");
    OK(pith_fit(trained, &data, NULL, NULL, NULL, &last_error));
    pith_model *model = saved_and_loaded(trained, (pith_options){0});
    const float *offset, *factor;
    pith_get_scaling(model, &offset, &factor);
    static const float expected[] = {-1, 0, 1, 0};
    for (size_t i = 0; i < 4; i++)
        ASSERT_NEAR((((const float *)data.values)[i] - offset[i % 2]) * factor[i % 2], expected[i],
                    0);

    pith_data later = float_rows((const float[]){1, 5, 1, 9}, 2, 2);
    float scores[2];
    OK(pith_score(model, &later, scores, NULL, &last_error));
    cr_assert(isfinite(scores[1]) && scores[1] > scores[0] + 10, "%g, %g", scores[0], scores[1]);
    pith_destroy(model);
    pith_destroy(trained);
}

Test(data, the_output_bias_can_start_from_the_mean)
{
    pith_data data = float_rows((const float[]){0, 0.5F, 0, 0.5F, 1, 0}, 2, 3);
    pith_model *model = model_of(3, "hidden=none mean-bias=true");
    OK(pith_adapt(model, &data, &last_error));
    const float *bias = weights_of(model) + tensor_offset(model, "decoder.fc1.bias", NULL);
    ASSERT_NEAR(bias[0], -log(3), 1e-5);
    ASSERT_NEAR(bias[1], log(3), 1e-5);
    cr_assert(isfinite(bias[2]) && bias[2] < -4);
    pith_destroy(model);
}

/* The fault lies in the last of several batches. */
static void check_refused(const char *settings, float value)
{
    describe_case("%s, %g", settings, value);
    pith_data data = random_rows(ROWS, FEATURES, 1);
    pith_model *model = model_of(FEATURES, settings);
    OK(pith_train_step(model, &data, NULL, &last_error));
    pith_model *before = saved_and_loaded(model, (pith_options){0});
    ((float *)data.values)[48 * FEATURES + 16] = value;
    pith_evaluation result;
    REFUSED(PITH_BAD_DATA, "row 49", pith_train_step(model, &data, NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "column 17", pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "row 49", pith_evaluate(model, &data, 0, 0, &result, &last_error));
    REFUSED(PITH_BAD_DATA, "row 49", pith_score(model, &data, FLOATS(ROWS), NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "row 49", pith_encode(model, &data, FLOATS(CODES), NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "row 49", pith_reconstruct(model, &data, FLOATS(CELLS), &last_error));
    cr_assert(same_files(model, before), "%s", current_case());
    pith_destroy(before);
    pith_destroy(model);
}

Test(data, a_bad_value_is_named_and_refused_before_any_weight_changes)
{
    static const float not_probabilities[] = {255, -1, 1.01F, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(not_probabilities); i++)
        check_refused(SMALL, not_probabilities[i]);
    check_refused(SMALL "likelihood=mse", NAN);
    check_refused(SMALL "likelihood=gaussian scaling=standard missing=true", -INFINITY);
}

Test(data, a_table_with_nothing_in_it_is_refused)
{
    pith_data data = float_rows((const float[]){NAN, NAN, NAN, NAN}, 2, 2);
    pith_model *model = model_of(2, SMALL "likelihood=gaussian scaling=standard missing=true");
    REFUSED(PITH_BAD_DATA, "", pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    pith_destroy(model);
}

Test(data, a_refused_first_batch_leaves_no_trace)
{
    const char *settings = SMALL "likelihood=gaussian scaling=standard";
    pith_data good = table_rows(ROWS, FEATURES), bad = random_rows(ROWS, FEATURES, 1);
    ((float *)bad.values)[CELLS - 1] = INFINITY;
    pith_model *model = model_of(FEATURES, settings), *expected = model_of(FEATURES, settings);
    REFUSED(PITH_BAD_DATA, "row", pith_train_step(model, &bad, NULL, &last_error));
    OK(pith_train_step(model, &good, NULL, &last_error));
    OK(pith_train_step(expected, &good, NULL, &last_error));
    cr_assert(same_files(model, expected));
    pith_destroy(expected);
    pith_destroy(model);
}

Test(data, the_wrong_width_and_missing_or_unknown_labels_are_refused)
{
    pith_model *model = model_of(FEATURES, SMALL "classes=3");
    pith_data data = pattern_rows(ROWS, FEATURES), narrow = pattern_rows(ROWS, 19);
    REFUSED(PITH_BAD_DATA, "19", pith_train_step(model, &narrow, NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "label", pith_train_step(model, &data, NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "label",
            pith_decode(model, FLOATS(LATENT), (const int32_t[]){-1}, 1, FLOATS(FEATURES),
                        &last_error));
    data.labels = NULL;
    REFUSED(PITH_BAD_DATA, "label", pith_encode(model, &data, FLOATS(CODES), NULL, &last_error));
    data.rows = 0;
    cr_assert_neq(pith_fit(model, &data, NULL, NULL, NULL, NULL), PITH_OK);
    cr_assert_eq(info_of(model).steps, 0);
    pith_destroy(model);
}
