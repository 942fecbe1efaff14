#include "synthetic.h"

static void check_rise(uint32_t iteration, double log_likelihood, void *user)
{
    double *last = user;
    cr_assert(log_likelihood >= *last, "it fell in iteration %u", iteration);
    *last = log_likelihood;
}

Test(mixture, log_likelihood_never_falls)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        size_t rows = random_between(8, 150), dimensions = random_between(1, 5);
        const float *points = cluster_points(rows, dimensions, random_between(1, 4), NULL);
        double last = -INFINITY;
        pith_mixture_settings settings = {.components = random_between(1, 8),
                                          .iterations = 25,
                                          .tolerance = -1,
                                          .progress = check_rise,
                                          .progress_user = &last};
        pith_mixture mixture;
        OK(pith_mixture_fit(points, rows, dimensions, &settings,
                            &(pith_analysis_options){.seed = seed}, &mixture, &last_error));
        ASSERT_NEAR(mixture.log_likelihood, last, 0);
        pith_mixture_free(&mixture);
    }
}

Test(mixture, fitting_its_draws_gives_it_back)
{
    enum { ROWS = 4000 };
    const pith_mixture truth = {.components = 2,
                                .dimensions = 2,
                                .weights = (double[]){0.25, 0.75},
                                .means = (double[]){-10, 0, 10, 5},
                                .covariances = (double[]){1, 0.8, 0.8, 1, 2, -0.5, -0.5, 0.5}};
    float *points = FLOATS((size_t)2 * ROWS);
    pith_mixture fit;
    OK(pith_mixture_sample(&truth, ROWS, 3, points, &last_error));
    OK(pith_mixture_fit(points, ROWS, 2, &(pith_mixture_settings){.components = 2}, NULL, &fit,
                        &last_error));
    size_t swapped = fit.means[0] > 0;
    for (size_t k = 0; k < 2; k++) {
        ASSERT_NEAR(fit.weights[k ^ swapped], truth.weights[k], 0.03);
        for (size_t i = 0; i < 4; i++) {
            ASSERT_NEAR(fit.means[(k ^ swapped) * 2 + i / 2], truth.means[k * 2 + i / 2], 0.12);
            ASSERT_NEAR(fit.covariances[(k ^ swapped) * 4 + i], truth.covariances[k * 4 + i], 0.15);
        }
    }
    pith_mixture_free(&fit);
}

Test(mixture, takes_equal_points)
{
    const float points[6] = {2, 2, 2, 2, 2, 2};
    float drawn[2];
    pith_mixture fit;
    OK(pith_mixture_fit(points, 3, 2, &(pith_mixture_settings){.components = 3}, NULL, &fit,
                        &last_error));
    OK(pith_mixture_sample(&fit, 1, 0, drawn, &last_error));
    ASSERT_NEAR(relative_error(drawn, points, 2), 0, 1e-4);
    pith_mixture_free(&fit);
}

Test(mixture, refuses_what_cannot_be_fitted)
{
    const float points[3] = {1, 2, 3};
    double weight = 1, mean = 0, variance = -1;
    pith_mixture fit, start = {.components = 1,
                               .dimensions = 1,
                               .weights = &weight,
                               .means = &mean,
                               .covariances = &variance};
    pith_mixture_settings settings = {.components = 4};
    REFUSED(PITH_INVALID, "3 rows allow",
            pith_mixture_fit(points, 3, 1, &settings, NULL, &fit, &last_error));
    settings.start = &start;
    REFUSED(PITH_INVALID, "positive definite",
            pith_mixture_fit(points, 3, 1, &settings, NULL, &fit, &last_error));
    REFUSED(PITH_INVALID, "dimensions",
            pith_mixture_fit(points, 1, 3, &settings, NULL, &fit, &last_error));
    weight = 0.5;
    REFUSED(PITH_INVALID, "sum to 1",
            pith_mixture_fit(points, 3, 1, &settings, NULL, &fit, &last_error));
}

/* The row of `data` that is most like `image`, and the squared distance to it. */
static size_t nearest_row(const pith_data *data, const float *image, double *distance)
{
    size_t nearest = 0;
    *distance = INFINITY;
    for (size_t row = 0; row < data->rows; row++) {
        double own =
            squared_distance(image, (const float *)data->values + row * SPOT_PIXELS, SPOT_PIXELS);
        nearest = own < *distance ? row : nearest;
        *distance = fmin(*distance, own);
    }
    return nearest;
}

enum { DRAWS = 40 };

static double strangeness(const pith_data *data, const float *images)
{
    double sum = 0, distance;
    for (size_t i = 0; i < DRAWS; i++) {
        nearest_row(data, images + i * SPOT_PIXELS, &distance);
        sum += distance;
    }
    return sum / DRAWS;
}

Test(mixture, makes_a_plain_auto_encoder_generate)
{
    pith_data data = spot_rows(400);
    pith_model *model = fitted_model(&data, NULL, "model=ae latent=6 epochs=20");
    float *images = FLOATS((size_t)DRAWS * SPOT_PIXELS);
    OK(pith_decode(model, normal_floats((size_t)DRAWS * 6), NULL, DRAWS, images, &last_error));
    double from_normal = strangeness(&data, images);
    OK(pith_sample_mixture(model, &data, 0, DRAWS, NULL, NULL, images, &last_error));
    cr_assert_lt(strangeness(&data, images), from_normal / 3);
    pith_destroy(model);
}

Test(mixture, draws_each_class_from_its_own_codes)
{
    pith_data data = spot_rows(400);
    pith_model *model = fitted_model(&data, NULL, "model=ae classes=5 epochs=10");
    float *images = FLOATS((size_t)DRAWS * SPOT_PIXELS);
    OK(pith_sample_mixture(model, &data, 0, DRAWS, NULL, NULL, images, &last_error));
    double right = 0, distance;
    for (size_t i = 0; i < DRAWS; i++)
        right += data.labels[nearest_row(&data, images + i * SPOT_PIXELS, &distance)] ==
                 (int32_t)(i % 4);
    cr_assert_gt(right / DRAWS, 0.7);
    REFUSED(PITH_BAD_DATA, "class 4",
            pith_sample_mixture(model, &data, 0, 1, (int32_t[]){4}, NULL, images, &last_error));
    pith_destroy(model);
}
