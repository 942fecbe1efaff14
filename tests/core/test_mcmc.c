/* Hamiltonian Monte Carlo and AIS, against closed forms and against each other. */
#include "support.h"

enum { FEATURES = 6, UNITS = 2 };
#define NOISE 0.5

/* x = W z + noise, with an encoder that is wrong in its means and its variances. */
static const float loadings[FEATURES][UNITS] = {{1, 0.8F},    {0.9F, 1},    {-0.5F, -0.2F},
                                                {0.3F, 0.6F}, {1.1F, 0.4F}, {0, -0.7F}};
static const float observed[FEATURES] = {1.2F, 0.7F, -0.9F, 0.1F, 1.5F, 0.4F};

static pith_model *linear_model(const char *settings, unsigned threads)
{
    char all[256];
    snprintf(all, sizeof all, "hidden=none latent=2 scaling=none likelihood=mse fixed-scale=0.5 %s",
             settings);
    const pith_config config = config_of(FEATURES, all);
    pith_model *model = model_from(&config, (pith_options){.threads = threads});
    set_weights(model, FLOATS(info_of(model).parameters));
    OK(pith_set_tensor(model, "decoder.fc1.weight", &loadings[0][0], (size_t)FEATURES * UNITS,
                       &last_error));
    fill_tensor(model, "encoder.fc_mu.bias", -0.3F);
    fill_tensor(model, "encoder.fc_logvar.bias", -1);
    return model;
}

typedef struct exact_posterior {
    double mean[UNITS], covariance[UNITS][UNITS], precision[UNITS][UNITS], nll;
} exact_posterior;

/* Given the first `known` features. */
static exact_posterior solve(size_t known)
{
    exact_posterior p = {.precision = {{1, 0}, {0, 1}}};
    double pull[UNITS] = {0};
    for (size_t j = 0; j < known; j++) {
        p.nll += pow(observed[j] / NOISE, 2) / 2 + log(2 * M_PI * NOISE * NOISE) / 2;
        for (size_t a = 0; a < UNITS; a++) {
            pull[a] += loadings[j][a] * observed[j] / (NOISE * NOISE);
            for (size_t b = 0; b < UNITS; b++)
                p.precision[a][b] += loadings[j][a] * loadings[j][b] / (NOISE * NOISE);
        }
    }
    const double determinant = p.precision[0][0] * p.precision[1][1] - pow(p.precision[0][1], 2);
    for (size_t a = 0; a < UNITS; a++) {
        for (size_t b = 0; b < UNITS; b++) {
            p.covariance[a][b] =
                (a == b ? p.precision[1 - a][1 - a] : -p.precision[a][b]) / determinant;
            p.mean[a] += p.covariance[a][b] * pull[b];
        }
        p.nll -= p.mean[a] * pull[a] / 2;
    }
    p.nll += log(determinant) / 2;
    return p;
}

static pith_data copies_of(const float *row, size_t count)
{
    pith_data data = float_rows(row, count, FEATURES);
    data.select = scratch(count, sizeof(size_t));
    return data;
}

Test(mcmc, the_moments_match_the_closed_form_with_and_without_gaps)
{
    enum { CHAINS = 4000 };
    for (size_t known = 2; known <= FEATURES; known += 4) {
        describe_case("%zu known", known);
        float row[FEATURES], *codes = FLOATS((size_t)CHAINS * UNITS),
                             *out = FLOATS((size_t)CHAINS * FEATURES);
        for (size_t j = 0; j < FEATURES; j++)
            row[j] = j < known ? observed[j] : NAN;
        pith_model *model = linear_model("", 0);
        const pith_data data = copies_of(row, CHAINS);
        OK(pith_refine(model, &data, 30, 1, codes, out, &last_error));
        const exact_posterior p = solve(known);
        double mean[UNITS] = {0}, covariance[UNITS][UNITS] = {{0}}, last = 0;
        for (size_t i = 0; i < CHAINS; i++) {
            last += out[i * FEATURES + FEATURES - 1] / CHAINS;
            for (size_t a = 0; a < UNITS; a++) {
                mean[a] += codes[i * UNITS + a] / CHAINS;
                for (size_t b = 0; b < UNITS; b++)
                    covariance[a][b] += (codes[i * UNITS + a] - p.mean[a]) *
                                        (codes[i * UNITS + b] - p.mean[b]) / CHAINS;
            }
        }
        for (size_t a = 0; a < UNITS; a++) {
            ASSERT_NEAR(mean[a], p.mean[a], 4 * sqrt(p.covariance[a][a] / CHAINS));
            for (size_t b = 0; b < UNITS; b++)
                ASSERT_NEAR(covariance[a][b], p.covariance[a][b], 0.08 * p.covariance[a][a]);
        }
        ASSERT_NEAR(last, loadings[FEATURES - 1][1] * p.mean[1], 0.02);
        pith_destroy(model);
    }
}

/* The second model is the same, but its KL is estimated, as any mixture's or flow's is. */
Test(mcmc, ais_and_the_encoders_gap_match_the_closed_form)
{
    static const char *const kinds[] = {"", "prior=mixture prior-components=2 flow=1"};
    const exact_posterior p = solve(FEATURES);
    /* The best diagonal Gaussian has the diagonal of the precision. */
    const double unavoidable = log(p.covariance[0][0] * p.precision[0][0]) / 2;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_case("%s", kinds[i]);
        pith_model *model = linear_model(kinds[i], 0);
        if (i)
            fill_tensor(model, "prior.log_variances", logf(1 - 1e-3F));
        const pith_data data = copies_of(observed, 200);
        pith_annealing result;
        OK(pith_anneal(model, &data, &(pith_anneal_settings){.steps = 300, .chains = 8}, &result,
                       &last_error));
        ASSERT_NEAR(result.nll, p.nll, 0.025);
        ASSERT_NEAR(result.loss - result.encoder_gap, p.nll + unavoidable, 0.05);
        cr_assert(result.encoder_gap > 10 && result.acceptance > 0.6 && result.rows == 200);
        pith_destroy(model);
    }
}

Test(mcmc, forward_and_reverse_ais_enclose_the_likelihood_of_a_trained_model)
{
    enum { ROWS = 48, CELLS = 24, CODE = 3 };
    static const char *const kinds[] = {
        "norm=batch", "decoder=autoregressive decoder-width=8 shape=6x4 decoder-reach=1 "
                      "prior=mixture prior-components=4 free-bits=0.5"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char all[256];
        snprintf(all, sizeof all,
                 "hidden=16 latent=3 binarize=true lr=0.01 epochs=12 batch-size=32 %s", kinds[i]);
        describe_case("%s", kinds[i]);
        pith_model *model = model_of(CELLS, all);
        const pith_data train = pattern_rows(512, CELLS);
        OK(pith_fit(model, &train, NULL, NULL, NULL, &last_error));
        float codes[ROWS * CODE], *values = FLOATS((size_t)ROWS * CELLS);
        OK(pith_sample_codes(model, ROWS, 5, codes, &last_error));
        OK(pith_generate(model, codes, NULL, ROWS, 5, values, &last_error));
        for (size_t j = 0; j < (size_t)ROWS * CELLS; j++) /* from means to draws */
            values[j] = random_chance(values[j] / 255) ? 255 : 0;
        const pith_data drawn = float_rows(values, ROWS, CELLS);
        pith_annealing forward, reverse;
        pith_evaluation sampled;
        pith_anneal_settings settings = {.steps = 60, .nll_only = true};
        OK(pith_anneal(model, &drawn, &settings, &forward, &last_error));
        settings.true_codes = codes;
        OK(pith_anneal(model, &drawn, &settings, &reverse, &last_error));
        OK(pith_evaluate(model, &drawn, 4000, 1, &sampled, &last_error));
        ASSERT_NEAR(forward.nll - reverse.nll, 0.1, 0.2);
        ASSERT_NEAR(forward.nll, sampled.nll, 0.1);
        cr_assert(isnan(forward.loss));
        pith_destroy(model);
    }
}

Test(mcmc, the_bits_do_not_depend_on_the_threads)
{
    enum { ROWS = 150, CELLS = 100 };
    const pith_data data = pattern_rows(ROWS, CELLS);
    const pith_config config = config_of(
        CELLS, "hidden=200 latent=4 flow=1 decoder=autoregressive shape=10x10 decoder-width=8");
    float *out[2];
    pith_annealing results[2];
    for (unsigned i = 0; i < 2; i++) {
        pith_model *model = model_from(&config, (pith_options){.threads = i + 1});
        OK(pith_refine(model, &data, 2, 1, NULL, out[i] = FLOATS((size_t)ROWS * CELLS),
                       &last_error));
        const pith_data some = some_rows(data, 0, 24);
        OK(pith_anneal(model, &some, &(pith_anneal_settings){.steps = 2, .nll_only = true},
                       &results[i], &last_error));
        pith_destroy(model);
    }
    cr_assert(same_bits(out[0], out[1], sizeof(float[ROWS][CELLS])));
    cr_assert_eq(results[0].nll, results[1].nll);
}

static bool at_once(void *user) { return user == NULL; }

Test(mcmc, what_makes_no_sense_is_refused_and_a_run_can_be_cancelled)
{
    const pith_data data = copies_of(observed, 3);
    pith_annealing result;
    pith_anneal_settings settings = {.steps = 1};
    pith_model *model = model_of(FEATURES, "model=ae likelihood=mse");
    REFUSED(PITH_INVALID, "model ae", pith_anneal(model, &data, &settings, &result, &last_error));
    REFUSED(PITH_INVALID, "model ae", pith_refine(model, &data, 1, 1, NULL, NULL, &last_error));
    pith_destroy(model);
    const pith_config config = config_of(FEATURES, "flow=1 likelihood=mse");
    model = model_from(&config, (pith_options){.cancelled = at_once});
    REFUSED(PITH_STOPPED, "cancelled", pith_anneal(model, &data, &settings, &result, &last_error));
    REFUSED(PITH_INVALID, "steps", pith_refine(model, &data, 0, 1, NULL, NULL, &last_error));
    settings.true_codes = FLOATS(60);
    REFUSED(PITH_INVALID, "flow", pith_anneal(model, &data, &settings, &result, &last_error));
    const pith_data endless = copies_of((const float[]){1, INFINITY, 0, 0, 0, 0}, 1);
    REFUSED(PITH_BAD_DATA, "finite", pith_refine(model, &endless, 1, 1, NULL, NULL, &last_error));
    pith_destroy(model);
}
