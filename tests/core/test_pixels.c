/* The range of pixels comes from the training images' values, and the model keeps it. */
#include "support.h"

enum { ROWS = 120, PIXELS = 16 };

/* The bytes of `images` times `gain` plus `shift`, as 16-bit integers or floats. */
static pith_data converted(pith_data images, pith_type type, float gain, float shift)
{
    const uint8_t *bytes = images.values;
    void *values = FLOATS(images.rows * PIXELS);
    for (size_t i = 0; i < images.rows * PIXELS; i++) {
        if (type == PITH_U16)
            ((uint16_t *)values)[i] = (uint16_t)lrintf(bytes[i] * gain + shift);
        else
            ((float *)values)[i] = bytes[i] * gain + shift;
    }
    return (pith_data){.values = values, .type = type, .rows = images.rows, .features = PIXELS};
}

/* Images that reach from 0 to 255. */
static pith_data byte_images(void)
{
    pith_data images = pattern_rows(ROWS, PIXELS);
    uint8_t *values = (uint8_t *)images.values;
    for (size_t row = 0; row < ROWS; row++) {
        values[row * PIXELS] = 0;
        values[row * PIXELS + 1] = 255;
    }
    return images;
}

static pith_model *fitted(const pith_data *images, const char *settings)
{
    char all[128];
    snprintf(all, sizeof all, "shape=4x4 hidden=8 latent=2 epochs=5 lr=0.01 %s", settings);
    pith_model *model = model_of(PIXELS, all);
    OK(pith_fit(model, images, NULL, NULL, NULL, &last_error));
    return model;
}

static float *scores_of(pith_model *model, const pith_data *images)
{
    float *scores = FLOATS(images->rows);
    OK(pith_score(model, images, scores, NULL, &last_error));
    return scores;
}

Test(pixels, the_same_images_in_other_units_give_the_same_scores)
{
    static const struct {
        pith_type type;
        float gain, shift;
        double zero_level, full_scale;
    } cases[] = {{PITH_U16, 4095.0F / 255, 0, 0, 4095},
                 {PITH_U16, 257, 0, 0, 65535},
                 {PITH_U16, 1, 0, 0, 255},
                 {PITH_F32, 1, 0, 0, 255},
                 {PITH_F32, 1 / 127.5F, -1, -1, 1}};
    static const char *const settings[] = {"", "normalize=true likelihood=mse"};
    pith_data bytes = byte_images();
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(settings); i++) {
        size_t c = i / 2;
        describe_case("case %zu %s", c, settings[i % 2]);
        pith_data other = converted(bytes, cases[c].type, cases[c].gain, cases[c].shift);
        pith_model *plain = fitted(&bytes, settings[i % 2]),
                   *model = fitted(&other, settings[i % 2]);
        ASSERT_NEAR(info_of(model).full_scale, cases[c].full_scale, 1e-6);
        ASSERT_NEAR(info_of(model).zero_level, cases[c].zero_level, 1e-6);
        ASSERT_NEAR(relative_error(scores_of(model, &other), scores_of(plain, &bytes), ROWS), 0,
                    1e-3);
        pith_destroy(plain);
        pith_destroy(model);
    }
}

Test(pixels, one_bright_pixel_changes_no_other_score)
{
    pith_data bytes = byte_images(), wide = converted(bytes, PITH_U16, 1, 0);
    wide.packed = true;
    ((uint16_t *)wide.values)[5] = 256;
    pith_model *model = fitted(&bytes, "");
    ASSERT_NEAR(relative_error(scores_of(model, &wide) + 1, scores_of(model, &bytes) + 1, ROWS - 1),
                0, 1e-5);
    pith_destroy(model);
}

Test(pixels, stray_pixels_in_training_count_as_black_or_white)
{
    static const struct {
        pith_type type;
        float gain, stray;
        size_t pixel; /* one that is black, or white, in every image */
    } cases[] = {
        {PITH_U16, 1023.0F / 255, 65535, 1}, {PITH_F32, 1, 1e6F, 1}, {PITH_F32, 1, -9999, 0}};
    static const char *const settings[] = {"likelihood=mse validation=0.5",
                                           "normalize=true likelihood=mse validation=0.5"};
    pith_data bytes = byte_images();
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(settings); i++) {
        size_t c = i / 2;
        describe_case("case %zu %s", c, settings[i % 2]);
        pith_data clean = converted(bytes, cases[c].type, cases[c].gain, 0),
                  spoiled = converted(bytes, cases[c].type, cases[c].gain, 0);
        for (size_t row = 0; row < 2; row++) {
            size_t at = row * PIXELS + cases[c].pixel;
            if (cases[c].type == PITH_U16)
                ((uint16_t *)spoiled.values)[at] = (uint16_t)cases[c].stray;
            else
                ((float *)spoiled.values)[at] = cases[c].stray;
        }
        pith_model *plain = fitted(&clean, settings[i % 2]),
                   *model = fitted(&spoiled, settings[i % 2]);
        const float *expected = scores_of(plain, &clean);
        ASSERT_NEAR(relative_error(scores_of(model, &clean), expected, ROWS), 0, 1e-3);
        cr_assert(scores_of(model, &spoiled)[0] > expected[0] + 1000, "a score sees the pixel");
        pith_destroy(plain);
        pith_destroy(model);
    }
}

Test(pixels, normalizing_survives_the_file_and_other_units)
{
    pith_data bytes = byte_images(), unit = converted(bytes, PITH_F32, 1 / 255.0F, 0);
    pith_model *model = fitted(&bytes, "normalize=true invert=true likelihood=mse");
    pith_model *loaded = saved_and_loaded(model, (pith_options){0});
    ASSERT_NEAR(relative_error(scores_of(loaded, &unit), scores_of(model, &bytes), ROWS), 0, 1e-4);

    float *seen = FLOATS((size_t)ROWS * PIXELS);
    OK(pith_reconstruct_scaled(loaded, &bytes, seen, NULL, &last_error));
    double sum = 0, squares = 0;
    for (size_t i = 0; i < (size_t)ROWS * PIXELS; i++) {
        sum += i % PIXELS == 7 ? seen[i] : 0;
        squares += seen[i] * seen[i];
    }
    ASSERT_NEAR(sum / ROWS, 0, 1e-4);
    ASSERT_NEAR(squares / ROWS / PIXELS, 1, 1e-4);
    pith_destroy(model);
    pith_destroy(loaded);
}
