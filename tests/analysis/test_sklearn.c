/* Against scikit-learn's results, which make_fixture.py records. */
#include "synthetic.h"

#include <jansson.h>

typedef struct numbers {
    double *doubles;
    float *floats;
    size_t count;
} numbers;

static numbers recorded(const char *key)
{
    json_t *fixture = json_load_file(PITH_SOURCE_DIR "/tests/analysis/sklearn.json", 0, NULL);
    const json_t *array = json_object_get(fixture, key);
    size_t count = json_array_size(array);
    cr_assert_gt(count, 0, "the fixture has no %s", key);
    numbers n = {scratch(count, sizeof(double)), FLOATS(count), count};
    for (size_t i = 0; i < count; i++)
        n.floats[i] = (float)(n.doubles[i] = json_number_value(json_array_get(array, i)));
    json_decref(fixture);
    return n;
}

static void expect_recorded(const char *key, const double *got, size_t count, double tolerance)
{
    numbers expected = recorded(key);
    describe_case("%s", key);
    cr_assert_eq(expected.count, count);
    for (size_t i = 0; i < count; i++)
        ASSERT_NEAR(got[i], expected.doubles[i], tolerance);
}

static void keep(uint32_t iteration, double log_likelihood, void *history)
{
    ((double *)history)[iteration] = log_likelihood;
}

Test(sklearn, em_takes_the_same_steps_from_the_same_start)
{
    numbers points = recorded("mixture.points");
    size_t iterations = recorded("mixture.log_likelihoods").count;
    double *history = scratch(iterations + 1, sizeof *history);
    pith_mixture fit, start = {.components = 3,
                               .dimensions = 4,
                               .weights = recorded("mixture.weights").doubles,
                               .means = recorded("mixture.means").doubles,
                               .covariances = recorded("mixture.covariances").doubles};
    pith_mixture_settings settings = {.iterations = (uint32_t)iterations,
                                      .tolerance = -1,
                                      .regularization = 1e-6,
                                      .start = &start,
                                      .progress = keep,
                                      .progress_user = history};
    OK(pith_mixture_fit(points.floats, points.count / 4, 4, &settings, NULL, &fit, &last_error));
    expect_recorded("mixture.log_likelihoods", history + 1, iterations, 1e-9);
    expect_recorded("mixture.fitted_means", fit.means, 12, 1e-8);
    expect_recorded("mixture.fitted_covariances", fit.covariances, 48, 1e-8);
    pith_mixture_free(&fit);
}

Test(sklearn, pca_finds_the_same_axes_among_nearly_equal_ones)
{
    numbers points = recorded("pca.points"), expected = recorded("pca.xy");
    float *xy = FLOATS(expected.count);
    double explained[2];
    OK(pith_pca(points.floats, points.count / 12, 12, xy, explained, &last_error));
    ASSERT_NEAR(relative_error(xy, expected.floats, expected.count), 0, 1e-5);
    expect_recorded("pca.explained", explained, 2, 1e-10);
}

Test(sklearn, ranking_treats_ties_alike)
{
    numbers scores = recorded("ranking.scores"), marks = recorded("ranking.labels");
    int32_t *labels = scratch(marks.count, sizeof *labels);
    for (size_t i = 0; i < marks.count; i++)
        labels[i] = (int32_t)marks.doubles[i];
    pith_ranking ranking;
    OK(pith_rank_scores(scores.floats, labels, scores.count, &ranking, &last_error));
    expect_recorded("ranking.results", (double[]){ranking.roc_auc, ranking.average_precision}, 2,
                    1e-12);
}
